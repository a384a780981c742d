//! Composes the pictures of two modes into one.

use super::prelude::*;
use crate::render::{Compare, CompareStyle, resources::targets::PICTURE};

pub fn compare(cx: &mut Context, how: &Compare, pictures: &[Rc<Image>]) -> Result<Rc<Image>> {
    let (target, width) = (cx.target("both modes", PICTURE)?, cx.size().width);
    let columns =
        cx.commands.transient(&[how.first_column(width) as i32, how.shift(width), 0, 0])?;
    Fullscreen::new("compare", "compare.frag")
        .texture("FIRST", &*pictures[0])
        .texture("SECOND", &*pictures[1])
        .uniform("COLUMNS", columns)
        .define(
            "DIFFERENCE_GAIN",
            if how.style == CompareStyle::Difference { Compare::GAIN } else { 0 },
        )
        .draw(cx, &[(&target, Use::ReplacedColor)])?;
    Ok(target)
}
