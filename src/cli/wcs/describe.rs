//! What `asdf wcs` says of a WCS.

use asdf::Result;
use asdf::wcs::{Axis, Wcs};

use super::convert::headings;

pub fn lines(wcs: &Wcs) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    let mut add = |label: &str, text: String| lines.push(format!("{label:14}{text}"));
    let names: Vec<_> = wcs.frames().iter().map(|frame| frame.name.as_str()).collect();
    add("frames", names.join(" > "));
    for (label, frame) in [("pixel", wcs.pixel_frame()), ("world", wcs.world_frame())] {
        for (axis, heading) in frame.axes.iter().zip(headings(frame)) {
            let Axis { unit, physical_type, system, epoch, .. } = axis;
            let known = [&heading, unit, physical_type, system, epoch].map(String::as_str);
            let known: Vec<_> = known.into_iter().filter(|text| !text.is_empty()).collect();
            add(&format!("{label} axis"), known.join(", "));
        }
    }
    if let Some(shape) = wcs.pixel_shape() {
        add("shape", shape.iter().map(u64::to_string).collect::<Vec<_>>().join(" x "));
    }
    if let Some(limits) = wcs.bounding_box() {
        let intervals = limits.iter().map(|[low, high]| format!("{low} to {high}"));
        add("bounding box", intervals.collect::<Vec<_>>().join(", "));
        let middle: Vec<f64> = limits.iter().map(|[low, high]| (low + high) / 2.0).collect();
        let mut centre = vec![0.0; wcs.world_frame().axes.len()];
        wcs.forward(false)?.point(&middle, &mut centre);
        // The digits that are sure.
        let short = |x: &f64| format!("{x:.11e}").parse().unwrap_or(*x).to_string();
        add("centre", centre.iter().map(short).collect::<Vec<_>>().join(", "));
    }
    add(
        "inverse",
        match wcs.backward(false) {
            Ok(program) if program.is_numerical() => "numerical".into(),
            Ok(_) => "stored or analytic".into(),
            Err(error) => error.to_string(),
        },
    );
    Ok(lines)
}
