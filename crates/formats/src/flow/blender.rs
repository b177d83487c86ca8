//! The Depth and Vector passes of Blender's multilayer EXR files.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};

use anyhow::{Context, anyhow, bail, ensure};
use exr::prelude::{
    Compression, FlatImage, FlatSamples, ReadChannels, ReadLayers, WritableImage, f16,
};
use twinpass_dilate::MAX_SIDE;

use super::Grid;

/// Of all channels together: a 16K frame with 30 float channels.
const MAX_DECODED_BYTES: u64 = 16 << 30;

/// A channel, as the index of its part and its index there.
pub type Channel = (usize, usize);

/// A view layer that has both passes.
pub struct Layer {
    pub name: String,
    depth: Channel,
    pub to_previous: [Channel; 2],
    pub to_next: Option<[Channel; 2]>,
}

pub struct Exr(FlatImage);

impl Exr {
    pub fn decode(bytes: &[u8]) -> anyhow::Result<Self> {
        ensure!(bytes.starts_with(&exr::meta::magic_number::BYTES), "not an EXR file");
        check_extent(bytes)?;
        let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels();
        let image = reader.all_layers().all_attributes().from_buffered(Cursor::new(bytes));
        Ok(Self(image.map_err(describe)?))
    }

    /// The layers with both passes, or the one called `wanted`. There is at least one.
    pub fn layers(&self, wanted: Option<&str>) -> anyhow::Result<Vec<Layer>> {
        let names = self.channel_names();
        let mut passes = BTreeMap::<String, BTreeMap<(&str, &str), Channel>>::new();
        for (name, channel) in &names {
            if let Some((layer, pass, component)) = split_name(name) {
                passes.entry(layer).or_default().insert((pass, component), *channel);
            }
        }
        passes.retain(|layer, _| wanted.is_none_or(|wanted| wanted == layer));
        let layer = |(name, channels): (&String, &BTreeMap<_, Channel>)| {
            // The compositor's File Output node names a value V, and a colour R, G, B, A.
            let find = |pass, names: [&str; 2]| {
                channels
                    .iter()
                    .find(|((p, name), _)| *p == pass && names.contains(name))
                    .map(|(_, &c)| c)
            };
            let pair = |x, y| Some([find("Vector", x)?, find("Vector", y)?]);
            let depth = find("Depth", ["Z", "V"]);
            match (depth, pair(["X", "R"], ["Y", "G"])) {
                (Some(depth), Some(to_previous)) => Ok(Layer {
                    name: name.clone(),
                    depth,
                    to_previous,
                    to_next: pair(["Z", "B"], ["W", "A"]),
                }),
                (Some(_), None) => Err("no Vector pass"),
                (None, _) => Err("no Depth pass"),
            }
        };
        let layers: Vec<_> = passes.iter().flat_map(layer).collect();
        if layers.is_empty() {
            let missing = passes.iter().find_map(|entry| layer(entry).err());
            let place = wanted.map(|wanted| format!(" in a layer {wanted:?}")).unwrap_or_default();
            let found: Vec<_> =
                names.iter().map(|(name, _)| name.escape_debug().to_string()).collect();
            bail!(
                "{}{place}; the channels are {}",
                missing.unwrap_or("no Depth pass and no Vector pass"),
                found.join(", ")
            );
        }
        Ok(layers)
    }

    /// Blender puts the whole name on the channel. Other writers put its start on the part.
    fn channel_names(&self) -> Vec<(String, Channel)> {
        let text =
            |text: &exr::prelude::Text| String::from_utf8_lossy(text.as_slice()).into_owned();
        let mut names = Vec::new();
        for (part_index, part) in self.0.layer_data.iter().enumerate() {
            for (index, channel) in part.channel_data.list.iter().enumerate() {
                let name = text(&channel.name);
                let name = match &part.attributes.layer_name {
                    Some(part) if !name.contains('.') => format!("{}.{name}", text(part)),
                    _ => name,
                };
                names.push((name, (part_index, index)));
            }
        }
        names
    }

    fn samples(&self, (part, index): Channel) -> &FlatSamples {
        &self.0.layer_data[part].channel_data.list[index].sample_data
    }

    fn channel(&self, channel: Channel) -> anyhow::Result<Grid<f32>> {
        let size = self.0.layer_data[channel.0].size;
        let values = match self.samples(channel) {
            FlatSamples::F16(samples) => samples.iter().map(|sample| sample.to_f32()).collect(),
            FlatSamples::F32(samples) => samples.clone(),
            FlatSamples::U32(_) => bail!("the Depth and Vector passes must be half or float"),
        };
        Ok(Grid { size: [size.width() as u32, size.height() as u32], values })
    }

    pub fn depth(&self, layer: &Layer) -> anyhow::Result<Grid<f32>> {
        self.channel(layer.depth)
    }

    /// In a half file, Blender's sky at 1e10 is cut to the greatest half.
    pub fn sky_depth(&self, layer: &Layer) -> Option<f32> {
        matches!(self.samples(layer.depth), FlatSamples::F16(_)).then(|| f16::MAX.to_f32())
    }

    /// Two channels of the Vector pass, with y turned to run down.
    pub fn motion(&self, [x, y]: [Channel; 2]) -> anyhow::Result<Grid<[f32; 2]>> {
        let (x, y) = (self.channel(x)?, self.channel(y)?);
        ensure!(x.size == y.size, "the channels of the Vector pass differ in size");
        let values = x.values.iter().zip(&y.values).map(|(&x, &y)| [x, -y]).collect();
        Ok(Grid { size: x.size, values })
    }

    pub fn set_motion(&mut self, channels: [Channel; 2], motion: &Grid<[f32; 2]>) {
        for (axis, (part, index)) in channels.into_iter().enumerate() {
            let values = motion.values.iter().map(|&[x, y]| [x, -y][axis]);
            let samples = &mut self.0.layer_data[part].channel_data.list[index].sample_data;
            *samples = match samples {
                FlatSamples::F16(_) => FlatSamples::F16(values.map(f16::from_f32).collect()),
                _ => FlatSamples::F32(values.collect()),
            };
        }
    }

    pub fn write(mut self, out: &mut dyn Write) -> anyhow::Result<()> {
        for part in &mut self.0.layer_data {
            // A second lossy pass would change every channel, and smear the new edges.
            if part.encoding.compression.may_loose_data() {
                part.encoding.compression = Compression::ZIP16;
            }
        }
        // The encoder seeks, and the output may be a pipe.
        let mut bytes = Cursor::new(Vec::new());
        self.0.write().skip_compatibility_checks().to_buffered(&mut bytes)?;
        Ok(out.write_all(bytes.get_ref())?)
    }
}

/// Splits `Layer.Pass.C`, or a stereo file's `Layer.Pass.view.C`, if the pass is one of ours. A
/// layer's name may hold dots, or be left out.
fn split_name(name: &str) -> Option<(String, &str, &str)> {
    let mut words: Vec<_> = name.split('.').collect();
    let component = words.pop()?;
    let is_ours = |word: &&str| matches!(*word, "Depth" | "Vector");
    let from_end = words.iter().rev().take(2).position(is_ours)?;
    let pass = words.remove(words.len() - 1 - from_end);
    Some((words.join("."), pass, component))
}

/// Refuses a file that claims too much or holds too little, before its pixels are allocated.
fn check_extent(bytes: &[u8]) -> anyhow::Result<()> {
    let reader = exr::block::read(Cursor::new(bytes), false).map_err(describe)?;
    let mut total = 0;
    for header in reader.headers() {
        let (width, height) = (header.layer_size.width() as u64, header.layer_size.height() as u64);
        ensure!(
            width.max(height) <= MAX_SIDE.into(),
            "{width}x{height} is over the limit of {MAX_SIDE} pixels a side"
        );
        total += width * height * header.channels.bytes_per_pixel as u64;
        ensure!(
            total <= MAX_DECODED_BYTES,
            "it decodes to over the limit of {MAX_DECODED_BYTES} bytes"
        );
    }
    let mut chunks = reader.all_chunks(false).map_err(describe)?;
    chunks.try_for_each(|chunk| chunk.map(drop)).map_err(describe)?;
    // The decoder would abort on a refused allocation.
    let room = usize::try_from(total)
        .ok()
        .and_then(|total| Vec::<u8>::new().try_reserve_exact(total).ok());
    room.with_context(|| format!("there is not enough memory for its {total} bytes of pixels"))
}

fn describe(error: exr::error::Error) -> anyhow::Error {
    match &error {
        exr::error::Error::Invalid(cause) if cause.contains("missing bytes") => {
            anyhow!("the EXR file is truncated")
        }
        _ => anyhow!("the EXR file is damaged or of an unsupported kind: {error}"),
    }
}
