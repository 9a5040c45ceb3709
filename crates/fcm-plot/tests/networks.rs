//! Drawings can be followed, and printed.

use fcm_plot::{Link, Network, Node};
use roxmltree::Document;

/// With labels of many lengths, and stored positions for odd seeds.
fn network(size: usize, links: usize, seed: u64) -> Network {
    let mut state = seed;
    let mut below = |count: usize| {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % count
    };
    let node = |_| Node {
        label: "Fish stocks ".repeat(4)[..3 + below(24)].into(),
        position: (seed % 2 == 1).then(|| [below(8) as f64 * 200.0, below(5) as f64 * 90.0]),
        ..Node::default()
    };
    let nodes = (0..size).map(node).collect();
    let links = (0..links).map(|_| Link {
        from: below(size),
        to: below(size),
        weight: below(20) as f64 / 10.0 - 0.95,
    });
    Network {
        nodes,
        links: links.collect(),
        shows_weights: seed.is_multiple_of(3),
        ..Network::default()
    }
}

fn number(node: roxmltree::Node, name: &str) -> f64 {
    node.attribute(name).unwrap().parse().unwrap()
}

#[test]
fn no_arrow_touches_a_box_that_it_passes_or_leaves_the_picture() {
    for seed in 0..24 {
        let size = [2, 9, 30, 70][seed as usize / 6];
        let svg = network(size, 2 * size, seed).to_svg();
        let document = Document::parse(&svg).unwrap();
        let rectangles = document.descendants().filter(|node| node.has_attribute("rx"));
        let boxes: Vec<_> = rectangles
            .map(|node| ["x", "y", "width", "height"].map(|name| number(node, name)))
            .collect();
        let arrows: Vec<_> =
            document.descendants().filter(|node| node.has_tag_name("polyline")).collect();
        assert_eq!((boxes.len(), arrows.len()), (size, 2 * size));
        let [width, height] = ["width", "height"].map(|name| number(document.root_element(), name));
        for arrow in arrows {
            let ends: Vec<_> =
                arrow.parent().unwrap().attribute("class").unwrap().split(" c").skip(1).collect();
            let numbers: Vec<f64> = arrow
                .attribute("points")
                .unwrap()
                .split([' ', ','])
                .map(|text| text.parse().unwrap())
                .collect();
            for leg in numbers.windows(4).step_by(2) {
                for share in (0..=100).map(|step| f64::from(step) / 100.0) {
                    let [x, y] = [0, 1].map(|axis| leg[axis] + share * (leg[axis + 2] - leg[axis]));
                    let is_near = |&[left, top, wide, high]: &[f64; 4]| {
                        (left - 3.0..left + wide + 3.0).contains(&x)
                            && (top - 3.0..top + high + 3.0).contains(&y)
                    };
                    let touched = boxes
                        .iter()
                        .position(is_near)
                        .filter(|at| !ends.contains(&at.to_string().as_str()));
                    assert_eq!(touched, None, "seed {seed}: the arrow {ends:?}");
                    assert!((0.0..width).contains(&x) && (0.0..height).contains(&y));
                }
            }
        }
    }
}

#[test]
fn what_fits_a_page_prints_at_seven_points() {
    let fitting: Vec<_> = (0..20)
        .map(|seed| network(5 + 2 * seed as usize, 30, seed))
        .filter(Network::fits_a_page)
        .collect();
    assert!((8..20).contains(&fitting.len()));
    for svg in fitting.iter().map(Network::to_svg) {
        let document = Document::parse(&svg).unwrap();
        let [width, height] = ["width", "height"].map(|name| number(document.root_element(), name));
        // A4's width and Letter's height, in points, within margins of 15 mm.
        let scale = (510.0 / width).min(707.0 / height);
        let mut texts = document.descendants().filter(|node| node.has_tag_name("text"));
        assert!(texts.all(|text| scale * number(text, "font-size") >= 7.0));
    }
}
