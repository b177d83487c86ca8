//! SVG's filters as filtered layers.

use kurbo::Affine;
use usvg::Group;

use super::draw::{Drawer, zoom};
use super::{Warning, marks};
use crate::filter::{Primitive, unbounded};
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
        let mut filters = group.filters().iter().rev().peekable();
        while let Some(filter) = filters.next() {
            let nodes = filter.nodes().iter().zip(filter.subregions());
            let mut images =
                nodes.filter(|(node, _)| matches!(node.primitive, Primitive::Image(_)));
            let mut drawn = filtra_types::Filter::as_ref(filter).try_map_images(|content| {
                // usvg places an image from the corner of its subregion.
                let corner =
                    images.next().map_or((0.0, 0.0), |(_, area)| (area.x.into(), area.y.into()));
                let (mut zoomed, mut image, zoom) = (Scene::new(), Scene::new(), zoom(transform));
                self.children(&mut zoomed, content, Affine::scale(zoom))?;
                image.append(&zoomed, Affine::translate(corner).pre_scale(zoom.recip()))?;
                Ok::<_, Error>(image)
            })?;
            if filters.next_if(|before| marks::is_function(before)).is_some() {
                drawn.region = unbounded().region;
            }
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
