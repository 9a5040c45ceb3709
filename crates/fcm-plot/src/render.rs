//! A chart's SVG as a PNG or PDF file.

/// What a PDF says made it.
const CREATOR: &str = "fcm-plot";

/// Why a picture could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// The SVG could not be read, or the file could not be encoded.
    #[error("the chart cannot be drawn: {0}")]
    Drawing(String),
    /// It would have more than 100 million pixels.
    #[error("the chart is too large for a PNG; use SVG")]
    TooLarge,
    /// This program was built without the renderer.
    #[error("this needs the feature `{0}` of fcm-plot; build with it, or use SVG")]
    NeedsFeature(&'static str),
}

/// Renders a chart's SVG as a PNG file.
///
/// # Errors
/// If the SVG cannot be drawn or is too large, or the feature `png` is off.
pub fn to_png(svg: &str) -> Result<Vec<u8>, RenderError> {
    png(svg)
}

/// Converts a chart's SVG to a PDF file of one page, with vector shapes and embedded fonts.
///
/// # Errors
/// If the SVG cannot be drawn, or the feature `pdf` is off.
pub fn to_pdf(svg: &str) -> Result<Vec<u8>, RenderError> {
    pdf(svg)
}

/// The first letter of a chart that [`to_png`] and [`to_pdf`] have no font for.
pub fn first_without_font(svg: &str) -> Option<String> {
    #[cfg(feature = "png")]
    if needs_other_fonts(svg) {
        return lacking(parse(svg).ok()?.root());
    }
    let _ = svg;
    None
}

/// Whether these are the bytes of a PDF from [`to_pdf`], and not some other document.
pub fn is_chart_pdf(bytes: &[u8]) -> bool {
    let mark = format!("({CREATOR})");
    bytes.starts_with(b"%PDF") && bytes.windows(mark.len()).any(|window| window == mark.as_bytes())
}

#[cfg(not(feature = "png"))]
fn png(_: &str) -> Result<Vec<u8>, RenderError> {
    Err(RenderError::NeedsFeature("png"))
}

#[cfg(not(feature = "pdf"))]
fn pdf(_: &str) -> Result<Vec<u8>, RenderError> {
    Err(RenderError::NeedsFeature("pdf"))
}

#[cfg(feature = "png")]
fn png(svg: &str) -> Result<Vec<u8>, RenderError> {
    use resvg::tiny_skia::{Pixmap, Transform};

    /// Pixels for each unit of the SVG, which keeps text sharp on dense screens.
    const SCALE: f32 = 2.0;
    const MAX_PIXELS: f32 = 1e8;

    let tree = parse(svg)?;
    let [width, height] = [tree.size().width(), tree.size().height()].map(|side| SCALE * side);
    if width * height > MAX_PIXELS {
        return Err(RenderError::TooLarge);
    }
    let mut pixels = Pixmap::new(width as u32, height as u32).ok_or(RenderError::TooLarge)?;
    resvg::render(&tree, Transform::from_scale(SCALE, SCALE), &mut pixels.as_mut());
    pixels.encode_png().map_err(failed)
}

#[cfg(feature = "pdf")]
fn pdf(svg: &str) -> Result<Vec<u8>, RenderError> {
    use krilla_svg::{SurfaceExt, SvgSettings};

    /// Points for each unit of the SVG, as a report prints it.
    const SCALE: f32 = 0.645;

    let tree = parse(svg)?;
    let size =
        krilla::geom::Size::from_wh(SCALE * tree.size().width(), SCALE * tree.size().height());
    let size = size.ok_or_else(|| failed("it is empty"))?;
    let mut document = krilla::Document::new();
    document.set_metadata(krilla::metadata::Metadata::new().creator(CREATOR.into()));
    let mut page = document.start_page_with(krilla::page::PageSettings::new(size));
    let mut surface = page.surface();
    surface.draw_svg(&tree, size, SvgSettings::default()).ok_or_else(|| failed("it is empty"))?;
    surface.finish();
    page.finish();
    document.finish().map_err(failed)
}

#[cfg(feature = "png")]
fn parse(svg: &str) -> Result<resvg::usvg::Tree, RenderError> {
    let mut options = resvg::usvg::Options::default();
    let fonts = options.fontdb_mut();
    fonts.load_font_data(dejavu::sans::regular().to_vec());
    fonts.load_font_data(dejavu::sans::bold().to_vec());
    if needs_other_fonts(svg) {
        fonts.load_system_fonts();
    }
    resvg::usvg::Tree::from_str(svg, &options).map_err(failed)
}

#[cfg(feature = "png")]
fn failed(error: impl ToString) -> RenderError {
    RenderError::Drawing(error.to_string())
}

#[cfg(feature = "png")]
fn needs_other_fonts(svg: &str) -> bool {
    !svg.chars().all(|c| c.is_ascii() || matches!(c, '−' | '…' | '→' | '±'))
}

/// Glyph 0 is a font's box for what it lacks.
#[cfg(feature = "png")]
fn lacking(group: &resvg::usvg::Group) -> Option<String> {
    group.children().iter().find_map(|node| match node {
        resvg::usvg::Node::Group(inner) => lacking(inner),
        resvg::usvg::Node::Text(text) => {
            let mut glyphs = text.layouted().iter().flat_map(|span| &span.positioned_glyphs);
            glyphs.find(|glyph| glyph.id.0 == 0).map(|glyph| glyph.text.clone())
        }
        _ => None,
    })
}
