//! `develop` and `demosaic`.

use anyhow::Context as _;
use pyo3::prelude::*;
use twinpass_demosaic::raw::{Backend, Dump, Packing, RawFile, Settings};
use twinpass_demosaic::{Demosaicer, Method, Noise, Pixel, Primaries, f16};

use crate::arrays::{Array, Dtype, Image};
use crate::engine::{Call, call};
use crate::keywords::{Keywords, invalid};

#[pyfunction]
pub(crate) fn develop(
    py: Python<'_>,
    data: &[u8],
    name: &str,
    dtype: Dtype,
    keywords: Keywords<'_>,
) -> PyResult<Image> {
    let settings = settings(&keywords)?;
    call(py, keywords.backend()?, |call| {
        let file = RawFile::decode_with(data, &settings)
            .with_context(|| format!("cannot decode {name}"))?;
        call.warn(file.warnings().iter().map(|warning| format!("{name}: {warning}")));
        image(call, &file, dtype).with_context(|| format!("cannot develop {name}"))
    })
}

#[pyfunction]
pub(crate) fn demosaic(
    py: Python<'_>,
    mosaic: Array<'_>,
    dtype: Dtype,
    keywords: Keywords<'_>,
) -> PyResult<Image> {
    let (mosaic, settings) = (mosaic.view()?, settings(&keywords)?);
    call(py, keywords.backend()?, |call| {
        let file = match mosaic.dtype {
            Dtype::U8 => RawFile::from_samples(mosaic.plane::<u8>()?, &settings),
            Dtype::U16 => RawFile::from_samples(mosaic.plane::<u16>()?, &settings),
            _ => RawFile::from_samples(mosaic.plane::<f32>()?, &settings),
        }?;
        call.warn(file.warnings());
        image(call, &file, dtype)
    })
}

fn image(call: &Call, file: &RawFile, dtype: Dtype) -> anyhow::Result<Image> {
    fn pixels<P: Pixel>(call: &Call, file: &RawFile) -> anyhow::Result<Vec<P>> {
        let [width, height] = file.size().map(f64::from);
        call.run(twinpass::cost::demosaic(file.options().method, width * height), |device| {
            let demosaicer = device.map(|device| device.kernel(Demosaicer::new)).transpose()?;
            Ok(file.develop(demosaicer.as_deref().map_or(Backend::Cpu, Backend::Gpu))?)
        })
    }
    let size = file.size();
    Ok(match dtype {
        Dtype::U8 => Image::new(size, pixels::<[u8; 3]>(call, file)?),
        Dtype::U16 => Image::new(size, pixels::<[u16; 3]>(call, file)?),
        // The Python half views these bits as halves.
        Dtype::F16 => {
            Image::new::<u16, 3>(size, bytemuck::cast_vec(pixels::<[f16; 3]>(call, file)?))
        }
        Dtype::F32 => Image::new(size, pixels::<[f32; 3]>(call, file)?),
    })
}

fn settings(keywords: &Keywords<'_>) -> PyResult<Settings> {
    let mut settings = Settings::default();
    let methods: Vec<_> = Method::ALL.iter().map(|&method| (method.name(), method)).collect();
    settings.method = keywords.choice("method", &methods)?.unwrap_or_default();
    settings.noise = match keywords.get::<String>("noise") {
        Ok(_) => keywords.choice("noise", &[("auto", None), ("off", Some(Noise::NONE))])?.flatten(),
        Err(_) => keywords.get("noise")?.map(|[shot, read]: [f32; 2]| Noise::new(shot, read)),
    };
    let cfa = keywords.get::<String>("cfa")?.map(|name| name.parse());
    settings.cfa = cfa.transpose().map_err(|error| invalid("cfa", error))?;
    settings.black = keywords.get("black")?;
    settings.white = keywords.get("white")?;
    settings.white_balance = keywords.get("white_balance")?;
    settings.hot_pixels = keywords.get("hot_pixels")?;
    keywords.set("exposure", &mut settings.exposure)?;
    keywords.set("crop", &mut settings.crop)?;
    let primaries = [
        ("srgb", Primaries::Srgb),
        ("display-p3", Primaries::DisplayP3),
        ("rec2020", Primaries::Rec2020),
        ("camera", Primaries::Camera),
    ];
    settings.primaries = keywords.choice("primaries", &primaries)?.unwrap_or_default();
    let packings = [
        ("u8", Packing::U8),
        ("u16le", Packing::U16Le),
        ("u16be", Packing::U16Be),
        ("raw10", Packing::Raw10),
        ("raw12", Packing::Raw12),
    ];
    let size = keywords.get::<[u32; 2]>("size")?;
    match (size, keywords.choice("packing", &packings)?, keywords.get("stride")?) {
        (Some([width, height]), Some(packing), stride) => {
            settings.dump.insert(Dump::new(width, height, packing)).stride_bytes = stride;
        }
        (None, None, None) => {}
        _ => return Err(invalid("size", "a dump needs both size and packing")),
    }
    Ok(settings)
}
