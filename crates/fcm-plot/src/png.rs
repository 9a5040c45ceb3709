/// Why a picture could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PngError {
    /// The SVG could not be read, or the PNG could not be encoded.
    #[error("the chart cannot be drawn: {0}")]
    Drawing(String),
    /// It would have more than 100 million pixels.
    #[error("the chart is too large for a PNG; use SVG")]
    TooLarge,
    /// This program was built without the renderer.
    #[error("a PNG needs the feature `png` of fcm-plot; build with it, or use SVG")]
    NeedsFeature,
}

/// Renders a chart's SVG as a PNG file.
///
/// # Errors
/// If the SVG cannot be drawn or is too large, or the feature `png` is off.
pub fn to_png(svg: &str) -> Result<Vec<u8>, PngError> {
    render(svg)
}

#[cfg(not(feature = "png"))]
fn render(_: &str) -> Result<Vec<u8>, PngError> {
    Err(PngError::NeedsFeature)
}

#[cfg(feature = "png")]
fn render(svg: &str) -> Result<Vec<u8>, PngError> {
    use resvg::{tiny_skia, usvg};

    /// Pixels for each unit of the SVG, which keeps text sharp on dense screens.
    const SCALE: f32 = 2.0;
    const MAX_PIXELS: f32 = 1e8;

    let needs_other_fonts = !svg.chars().all(|c| c.is_ascii() || matches!(c, '−' | '…'));
    let fonts = usvg::FontdbResolver::new(move || {
        let mut fonts = usvg::fontdb::Database::new();
        fonts.load_font_data(dejavu::sans::regular().to_vec());
        fonts.load_font_data(dejavu::sans::bold().to_vec());
        if needs_other_fonts {
            fonts.load_system_fonts();
        }
        fonts
    });
    let resolvers = usvg::Resolvers { font: &fonts, ..usvg::Resolvers::default() };
    let tree = usvg::Tree::from_str(svg, &usvg::Options::default(), &resolvers)
        .map_err(|error| PngError::Drawing(error.to_string()))?;
    let [width, height] = [tree.size().width(), tree.size().height()].map(|side| SCALE * side);
    if width * height > MAX_PIXELS {
        return Err(PngError::TooLarge);
    }
    let mut pixels =
        tiny_skia::Pixmap::new(width as u32, height as u32).ok_or(PngError::TooLarge)?;
    resvg::render(&tree, tiny_skia::Transform::from_scale(SCALE, SCALE), &mut pixels.as_mut());
    pixels.encode_png().map_err(|error| PngError::Drawing(error.to_string()))
}
