//! Finds depth, motion and colour among the channels of an EXR file.

use std::collections::BTreeSet;

use super::Error;
use super::exr_file::{Channel, Exr};

/// Which channels of an EXR file to read. By default, Blender's passes, named in any case.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Channels {
    /// The view layer whose passes are read, where there are several.
    pub layer: Option<String>,
    /// The full name of the depth channel, in any part.
    pub depth: Option<String>,
    /// The full names of the motion's x and y. They are read as they are, while Blender's Vector
    /// pass is turned to pixels with y down.
    pub motion: Option<[String; 2]>,
    /// The full names of red, green and blue, and of alpha if there is a fourth.
    pub colour: Option<Vec<String>>,
    /// Takes the Vector pass's other half, its Z and W: the motion from the next frame.
    pub next_motion: bool,
}

/// A pass's names, and those of each of its components. The compositor's File Output node names a
/// value V, and a colour or vector R, G, B, A.
type Pass<const N: usize> = (&'static [&'static str], [&'static [&'static str]; N]);

const DEPTH: Pass<1> = (&["Depth", "Z"], [&["Z", "V", "R"]]);
const TO_PREVIOUS: Pass<2> = (&["Vector"], [&["X", "R"], &["Y", "G"]]);
const FROM_NEXT: Pass<2> = (&["Vector"], [&["Z", "B"], &["W", "A"]]);
const COLOUR: Pass<3> = (&["Combined", "Image"], [&["R"], &["G"], &["B"]]);

/// The motion's channels.
#[derive(Clone, Copy)]
pub(super) struct Vectors {
    pub channels: [Channel; 2],
    /// They are Blender's, whose y runs up.
    pub are_blenders: bool,
}

pub(super) struct Finder<'a> {
    names: Vec<([String; 2], Channel)>,
    wanted: &'a Channels,
}

impl<'a> Finder<'a> {
    pub(super) fn new(exr: &Exr, wanted: &'a Channels) -> Self {
        Self { names: exr.names(), wanted }
    }

    fn missing(&self, missing: String) -> Error {
        let found = self.names.iter().map(|([_, full], _)| full.escape_debug().to_string());
        Error::NoChannel { missing, found: found.collect() }
    }

    fn no_pass(&self, pass: &str) -> Error {
        let place = self.wanted.layer.as_ref().map(|layer| format!(" in a layer {layer:?}"));
        self.missing(format!("no {pass}{}", place.unwrap_or_default()))
    }

    /// A channel by its full name, or by its own if no other part has that too.
    fn by_name(&self, name: &str) -> Option<Channel> {
        [1, 0].into_iter().find_map(|form| {
            let mut found = self.names.iter().filter(|(names, _)| names[form] == name);
            found.next().filter(|_| found.next().is_none()).map(|&(_, channel)| channel)
        })
    }

    fn named(&self, name: &str) -> Result<Channel, Error> {
        self.by_name(name).ok_or_else(|| self.missing(format!("no channel is named {name:?}")))
    }

    /// The channels of a pass that has one of `passes` for its name, as their layer and component.
    /// A name is `Layer.Pass.C`, or a stereo file's `Layer.Pass.view.C`. A layer's name may hold
    /// dots, or be left out.
    fn of_pass(&self, passes: &[&str]) -> impl Iterator<Item = (String, &str, Channel)> {
        self.names.iter().filter_map(move |([_, name], channel)| {
            let mut words: Vec<_> = name.split('.').collect();
            let component = words.pop()?;
            // A view is told from a pass by being none that Blender has, such as in `Depth.Vector.X`.
            let known = [DEPTH.0, TO_PREVIOUS.0, COLOUR.0].concat();
            let from_end = words.iter().rev().take(2).position(|word| is_one_of(word, &known))?;
            let pass = words.remove(words.len() - 1 - from_end);
            is_one_of(pass, passes).then(|| (words.join("."), component, *channel))
        })
    }

    fn in_layer<const N: usize>(&self, layer: &str, pass: Pass<N>) -> Option<[Channel; N]> {
        let find = |component: &&str| {
            let mut channels = self.of_pass(pass.0);
            channels.find(|(of, name, _)| of == layer && name.eq_ignore_ascii_case(component))
        };
        let channels = pass.1.iter().map(|names| Some(names.iter().find_map(find)?.2));
        channels.collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    fn layers_with<const N: usize>(&self, pass: Pass<N>) -> BTreeSet<String> {
        let layers: BTreeSet<_> = self.of_pass(pass.0).map(|(layer, ..)| layer).collect();
        let is_wanted =
            |layer: &String| self.wanted.layer.as_ref().is_none_or(|name| name == layer);
        layers
            .into_iter()
            .filter(|layer| is_wanted(layer) && self.in_layer(layer, pass).is_some())
            .collect()
    }

    /// The pass in the wanted layer, or in the only layer that has it.
    fn pass<const N: usize>(&self, pass: Pass<N>) -> Result<Option<[Channel; N]>, Error> {
        let layers = self.layers_with(pass);
        if layers.len() > 1 {
            return Err(Error::SeveralLayers(layers.into_iter().collect()));
        }
        Ok(layers.first().and_then(|layer| self.in_layer(layer, pass)))
    }

    /// The frames of a file that holds both depth and motion. There is at least one.
    pub(super) fn layers(&self) -> Result<Vec<Channels>, Error> {
        let Channels { depth, motion, .. } = self.wanted;
        let (depths, motions) = (self.layers_with(DEPTH), self.layers_with(TO_PREVIOUS));
        if motion.is_none() && motions.is_empty() {
            let lacks_both = depth.is_none() && depths.is_empty();
            return Err(self.no_pass(if lacks_both {
                "Depth pass and no Vector pass"
            } else {
                "Vector pass"
            }));
        }
        if depth.is_some() || motion.is_some() {
            return Ok(vec![self.wanted.clone()]);
        }
        let pick = |layer: &String| Channels { layer: Some(layer.clone()), ..self.wanted.clone() };
        let layers: Vec<_> = depths.intersection(&motions).map(pick).collect();
        if layers.is_empty() { Err(self.no_pass("Depth pass")) } else { Ok(layers) }
    }

    /// The channels that must all hold the depth: one, or the R, G and B of a grey picture.
    pub(super) fn depth(&self) -> Result<[Channel; 3], Error> {
        if let Some(name) = &self.wanted.depth {
            return Ok([self.named(name)?; 3]);
        }
        if let Some([channel]) = self.pass(DEPTH)? {
            return Ok([channel; 3]);
        }
        let rgb = || Some([self.by_name("R")?, self.by_name("G")?, self.by_name("B")?]);
        let lone = match self.names[..] {
            [(_, only)] => Some([only; 3]),
            // Beside X and Y, Z is a part of a vector.
            _ if self.by_name("X").is_some() => None,
            _ => self
                .by_name("Z")
                .map(|z| [z; 3])
                .or_else(|| rgb().filter(|_| self.names.len() <= 4)),
        };
        lone.ok_or_else(|| self.no_pass("Depth pass"))
    }

    pub(super) fn motion(&self) -> Result<Vectors, Error> {
        let plain = |channels| Vectors { channels, are_blenders: false };
        if let Some([x, y]) = &self.wanted.motion {
            return Ok(plain([self.named(x)?, self.named(y)?]));
        }
        let is_next = self.wanted.next_motion;
        if let Some(channels) = self.pass(if is_next { FROM_NEXT } else { TO_PREVIOUS })? {
            return Ok(Vectors { channels, are_blenders: true });
        }
        if is_next {
            return Err(self.no_pass("Z and W of a Vector pass"));
        }
        // Among further channels, R and G are a picture's.
        let bare = self.by_name("R").zip(self.by_name("G")).filter(|_| self.names.len() <= 4);
        bare.map(|(x, y)| plain([x, y])).ok_or_else(|| self.no_pass("Vector pass"))
    }

    /// Red, green and blue, and alpha if there is one.
    pub(super) fn colour(&self) -> Result<([Channel; 3], Option<Channel>), Error> {
        if let Some(names) = &self.wanted.colour {
            let channels =
                names.iter().map(|name| self.named(name)).collect::<Result<Vec<_>, _>>()?;
            return match channels[..] {
                [r, g, b] => Ok(([r, g, b], None)),
                [r, g, b, a] => Ok(([r, g, b], Some(a))),
                _ => Err(Error::ChannelCount {
                    what: "colour",
                    expected: "three or four",
                    found: names.len(),
                }),
            };
        }
        if let Some(rgb) = self.pass(COLOUR)? {
            return Ok((rgb, self.pass((COLOUR.0, [&["A"]]))?.map(|[alpha]| alpha)));
        }
        let rgb = || Some([self.by_name("R")?, self.by_name("G")?, self.by_name("B")?]);
        Ok((rgb().ok_or_else(|| self.no_pass("Combined pass, nor R, G and B"))?, self.by_name("A")))
    }
}

fn is_one_of(word: &str, names: &[&str]) -> bool {
    names.iter().any(|name| name.eq_ignore_ascii_case(word))
}
