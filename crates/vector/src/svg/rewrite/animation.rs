//! SMIL animations in a still picture. One that ends and holds is drawn at its end, and one that never ends at its start.

use std::borrow::Cow;

use kurbo::{BezPath, ParamCurve};
use usvg::roxmltree::Node;

use super::node::href;

#[derive(Clone, Copy, PartialEq)]
enum Moment {
    Start,
    End,
}

/// `None` for one that waits for the user, or leaves nothing behind.
fn moment(animation: Node<'_, '_>) -> Option<Moment> {
    let tag = animation.tag_name().name();
    let is_timed = |time: &str| {
        time.contains(".end")
            || time.contains(".begin")
            || time.trim().starts_with(|it: char| !it.is_alphabetic())
    };
    if !matches!(tag, "set" | "animate" | "animateTransform" | "animateMotion")
        || !animation.attribute("begin").is_none_or(is_timed)
        || href(animation).is_some()
    {
        return None;
    }
    let holds = animation.attribute("fill") == Some("freeze")
        || (tag == "set" && !animation.has_attribute("dur") && !animation.has_attribute("end"));
    // One that begins at a time and again after an end is a loop.
    let restarts = |times: &str| times.contains(';') && times.contains(".end");
    let repeats = ["repeatCount", "repeatDur"].map(|name| animation.attribute(name));
    match repeats.contains(&Some("indefinite")) {
        false if holds => Some(Moment::End),
        false if !animation.attribute("begin").is_some_and(restarts) => None,
        _ => Some(Moment::Start),
    }
}

/// Whether an animation goes on for ever, so that a still picture may lack what it shows later.
pub(super) fn is_endless(animation: Node<'_, '_>) -> bool {
    moment(animation) == Some(Moment::Start)
}

fn value<'a>(animation: Node<'a, 'a>, moment: Moment) -> Option<&'a str> {
    let mut values = animation.attribute("values").unwrap_or("").split(';').map(str::trim);
    match moment {
        Moment::Start => values.find(|it| !it.is_empty()).or(animation.attribute("from")),
        Moment::End => values.rfind(|it| !it.is_empty()).or(animation.attribute("to")),
    }
}

/// The translation that an `<animateMotion>` gives.
fn motion(animation: Node<'_, '_>, moment: Moment) -> Option<String> {
    let Some(data) = animation.attribute("path") else {
        return Some(format!("translate({})", value(animation, moment)?));
    };
    let path = BezPath::from_svg(data).ok().filter(|_| data.trim().starts_with(['M', 'm']))?;
    let point = match moment {
        Moment::Start => path.segments().next()?.start(),
        Moment::End => path.segments().last()?.end(),
    };
    Some(format!("translate({} {})", point.x, point.y))
}

/// Whether an element is moved along a path in a way that [`animated`] does not follow.
pub(super) fn has_unknown_motion(node: Node<'_, '_>) -> bool {
    let motions = node.children().filter(|child| child.tag_name().name() == "animateMotion");
    motions.filter(|&child| moment(child) == Some(Moment::End)).any(|child| {
        child.attribute("rotate").is_some_and(|angle| angle != "0")
            || child.has_attribute("keyPoints")
            || motion(child, Moment::End).is_none()
    })
}

/// The attributes that an element's animations set, each once.
pub(super) fn animated<'a>(node: Node<'a, 'a>) -> Vec<(&'a str, Cow<'a, str>)> {
    /// Real elements have a few.
    const MAX_ANIMATIONS: usize = 64;

    let (mut values, mut shift) = (Vec::<(&str, Cow<'_, str>)>::new(), None);
    let animations = node.children().filter_map(|child| Some((child, moment(child)?)));
    for (animation, moment) in animations.take(MAX_ANIMATIONS) {
        let tag = animation.tag_name().name();
        if tag == "animateMotion" {
            shift = motion(animation, moment).or(shift);
            continue;
        }
        let is_name = |name: &&str| {
            name.starts_with(|it: char| it.is_ascii_alphabetic())
                && name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'-')
                && *name != "xmlns"
        };
        let name = animation.attribute("attributeName").filter(is_name);
        let Some((name, value)) = name.zip(value(animation, moment)) else { continue };
        let adds = animation.attribute("additive") == Some("sum");
        let value = match tag {
            "animateTransform" => {
                let below = take(&mut values, node, name).filter(|_| adds).unwrap_or_default();
                format!("{below} {}({value})", animation.attribute("type").unwrap_or("translate"))
                    .into()
            }
            _ if adds => continue,
            _ => value.trim().into(),
        };
        take(&mut values, node, name);
        values.push((name, value));
    }
    if let Some(shift) = shift {
        let below = take(&mut values, node, "transform").unwrap_or_default();
        values.push(("transform", format!("{shift} {below}").into()));
    }
    values
}

/// Removes the value that an attribute has so far, which is its own until an animation sets it.
fn take<'a>(
    values: &mut Vec<(&str, Cow<'a, str>)>,
    node: Node<'a, 'a>,
    name: &str,
) -> Option<Cow<'a, str>> {
    let index = values.iter().position(|(other, _)| *other == name);
    index.map(|index| values.remove(index).1).or(node.attribute(name).map(Cow::from))
}
