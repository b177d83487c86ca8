//! The path that a `<textPath>` follows.

use kurbo::{
    Affine, BezPath, CubicBez, ParamCurve, ParamCurveArclen, ParamCurveDeriv, PathSeg, Point,
};
use usvg::roxmltree::Node;
use usvg::tiny_skia_path::PathSegment;

use crate::svg::markup::{attribute, put};

/// Of lengths along a path, as a share of a segment's size.
const ACCURACY: f64 = 1e-5;

/// A glyph is placed along the path to within the lesser of these. The search and the second bound are usvg's, so that
/// glyphs stand where its releases, and resvg, put them.
const PLACING_EMS: f64 = 1.0 / 32.0;
const PLACING_UNITS: f64 = 0.5;

pub(super) struct Track {
    /// Each with the distance at its end.
    segments: Vec<(PathSeg, f64)>,
    /// From the author's `pathLength` to ours.
    pub(super) scale: f64,
}

fn accuracy(segment: PathSeg) -> f64 {
    let curve = segment.to_cubic();
    ACCURACY
        * [curve.p1, curve.p2, curve.p3].iter().map(|it| it.distance(curve.p0)).fold(1e-9, f64::max)
}

impl Track {
    /// The track of a shape, or of the `path` attribute of a `<textPath>`. usvg makes the outline.
    pub(super) fn new(node: Node<'_, '_>, [width, height]: [f32; 2]) -> Option<Self> {
        let tag = node.tag_name().name();
        let mut text = format!(r#"<svg width="{width}" height="{height}">"#);
        put!(&mut text, "<{}", if tag == "textPath" { "path" } else { tag });
        for it in node.attributes().filter(|it| it.namespace().is_none()) {
            match it.name() {
                "path" if tag == "textPath" => attribute(&mut text, "d", it.value()),
                name @ ("d" | "points" | "x" | "y" | "width" | "height" | "cx" | "cy" | "r"
                | "rx" | "ry" | "x1" | "y1" | "x2" | "y2" | "transform"
                | "transform-origin")
                    if tag != "textPath" =>
                {
                    attribute(&mut text, name, it.value())
                }
                _ => {}
            }
        }
        text.push_str("/></svg>");
        let tree =
            usvg::Tree::from_str(&text, &usvg::Options::default(), &usvg::Resolvers::default())
                .ok()?;
        let nodes = std::iter::successors(tree.root().children().first(), |node| {
            if let usvg::Node::Group(group) = node { group.children().first() } else { None }
        });
        let usvg::Node::Path(shape) = nodes.last()? else { return None };

        let (mut path, point) = (BezPath::new(), |it: usvg::tiny_skia_path::Point| {
            Point::new(it.x.into(), it.y.into())
        });
        for segment in shape.data().clone().transform(shape.abs_transform())?.segments() {
            match segment {
                PathSegment::MoveTo(to) => path.move_to(point(to)),
                PathSegment::LineTo(to) => path.line_to(point(to)),
                PathSegment::QuadTo(a, to) => path.quad_to(point(a), point(to)),
                PathSegment::CubicTo(a, b, to) => path.curve_to(point(a), point(b), point(to)),
                PathSegment::Close => path.close_path(),
            }
        }
        let mut length = 0.0;
        let measure = |segment: PathSeg| {
            let own = segment.arclen(accuracy(segment));
            length += own;
            (own > 0.0).then_some((segment, length))
        };
        let segments = path.segments().filter_map(measure).collect();
        let stated = node
            .attribute("pathLength")
            .and_then(|it| it.trim().parse::<f64>().ok())
            .filter(|it| *it >= 0.0);
        Some(Self {
            segments,
            scale: stated.map_or(1.0, |stated| (length / stated).min(f32::MAX.into())),
        })
    }

    pub(super) fn length(&self) -> f64 {
        self.segments.last().map_or(0.0, |last| last.1)
    }

    /// The frame whose x runs along the path at this distance, if the path reaches there.
    pub(super) fn at(&self, distance: f64, font_size: f32) -> Option<Affine> {
        let index = self.segments.partition_point(|&(_, end)| end < distance);
        let (segment, _) = *self.segments.get(index).filter(|_| distance >= 0.0)?;
        let start = index.checked_sub(1).map_or(0.0, |before| self.segments[before].1);
        let segment = match segment {
            PathSeg::Line(line) => {
                CubicBez::new(line.p0, line.eval(0.33), line.eval(0.66), line.p1)
            }
            curve => curve.to_cubic(),
        };
        let tolerance =
            (f64::from(font_size) * PLACING_EMS).min(PLACING_UNITS).max(accuracy(segment.into()));
        let t = segment.inv_arclen(distance - start, tolerance).clamp(0.0, 1.0);
        // At an end the derivative may vanish.
        let tangent = segment.deriv().eval(t.clamp(1e-4, 1.0 - 1e-4)).to_vec2();
        Some(Affine::translate(segment.eval(t).to_vec2()).pre_rotate(tangent.atan2()))
    }
}
