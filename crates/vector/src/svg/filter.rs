//! SVG's filters as filtered layers.

use kurbo::Affine;
use usvg::Group;

use super::Warning;
use super::draw::{Drawer, zoom};
use crate::filter::Primitive;
use crate::{Error, Scene};

impl Drawer {
    /// Pushes a group's filters, the first one innermost, and returns how many pushes that took.
    #[inline(never)]
    pub(super) fn push_filters(
        &mut self,
        scene: &mut Scene,
        group: &Group,
        transform: Affine,
    ) -> Result<usize, Error> {
        let mut pushes = 0;
        for filter in group.filters().iter().rev() {
            let nodes = filter.nodes().iter().zip(filter.subregions());
            let mut images =
                nodes.filter(|(node, _)| matches!(node.primitive, Primitive::Image(_)));
            let drawn = filtra_types::Filter::as_ref(filter).try_map_images(|content| {
                // usvg places an image from the corner of its subregion.
                let corner =
                    images.next().map_or((0.0, 0.0), |(_, area)| (area.x.into(), area.y.into()));
                let (mut zoomed, mut image, zoom) = (Scene::new(), Scene::new(), zoom(transform));
                self.children(&mut zoomed, content, Affine::scale(zoom))?;
                image.append(&zoomed, Affine::translate(corner).pre_scale(zoom.recip()))?;
                Ok::<_, Error>(image)
            })?;
            match scene.push_filter(&drawn, transform) {
                Ok(()) => pushes += 1,
                Err(_) => self.leave_out(filter.id()),
            }
        }
        Ok(pushes)
    }

    fn leave_out(&mut self, id: &str) {
        // usvg fits a copy of a filter to each shape after the first, and numbers those.
        let made_up = id.strip_prefix("filter").is_some_and(|number| number.parse::<u32>().is_ok());
        if !(made_up && self.warnings.iter().any(|known| matches!(known, Warning::Filter { .. }))) {
            self.warnings.insert(Warning::Filter { name: id.to_owned() });
        }
    }
}
