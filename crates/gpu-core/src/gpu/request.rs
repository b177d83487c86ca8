use wgpu::Features;

use super::Gpu;
use crate::Error;

/// What to ask of the system when the caller has no device of its own.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Request {
    /// Features to turn on where the adapter has them. By default, [`Gpu::USEFUL_FEATURES`].
    pub features: Features,
    /// The limits to ask for. By default WebGPU's, lowered to what the adapter has.
    pub limits: wgpu::Limits,
    /// Whether a driver that runs on the CPU will do. By default it does.
    pub allow_software: bool,
}

impl Default for Request {
    fn default() -> Self {
        Self {
            features: Gpu::USEFUL_FEATURES,
            limits: wgpu::Limits::default(),
            allow_software: true,
        }
    }
}

impl Request {
    /// The instance that requests use. wgpu's variables, such as `WGPU_BACKEND`, apply.
    pub fn instance() -> wgpu::Instance {
        let descriptor = wgpu::InstanceDescriptor {
            backends: wgpu::Backends::PRIMARY,
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        };
        wgpu::Instance::new(descriptor.with_env())
    }

    /// Opens a device on the fastest adapter.
    pub async fn open(&self) -> Result<Gpu, Error> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env()
                .unwrap_or(wgpu::PowerPreference::HighPerformance),
            ..Default::default()
        };
        let adapter = Self::instance().request_adapter(&options).await;
        let adapter = adapter.map_err(|error| Error::NoAdapter(error.to_string()))?;
        let info = adapter.get_info();
        if info.device_type == wgpu::DeviceType::Cpu && !self.allow_software {
            return Err(Error::NoAdapter(format!("{} is a software driver", info.name)));
        }
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("twinpass"),
            required_features: self.features & adapter.features(),
            required_limits: self.limits.clone().or_worse_values_from(&adapter.limits()),
            experimental_features: experimental_features(self.features),
            ..Default::default()
        };
        let opened = adapter.request_device(&descriptor).await;
        let (device, queue) = opened.map_err(|error| Error::NoDevice(error.to_string()))?;
        Ok(Gpu::with_adapter(&adapter, device, queue))
    }
}

/// Consents to experimental features only if cooperative matrices are the only one asked for.
#[allow(unsafe_code)]
fn experimental_features(features: Features) -> wgpu::ExperimentalFeatures {
    if features & Features::all_experimental_mask() != Features::EXPERIMENTAL_COOPERATIVE_MATRIX {
        return wgpu::ExperimentalFeatures::disabled();
    }
    // SAFETY: wgpu does not bounds-check cooperative loads and stores. The shaders that use them
    // address whole tiles inside buffers and workgroup arrays whose sizes are fixed beside them.
    unsafe { wgpu::ExperimentalFeatures::enabled() }
}

impl Gpu {
    /// The optional features that make some kernel faster, or allow timing. None is required.
    pub const USEFUL_FEATURES: Features = Features::SHADER_F16
        .union(Features::SUBGROUP)
        .union(Features::EXPERIMENTAL_COOPERATIVE_MATRIX)
        .union(Features::TIMESTAMP_QUERY);

    /// Opens a device with the default [`Request`].
    pub async fn request_async() -> Result<Self, Error> {
        Request::default().open().await
    }

    /// The blocking form of [`Gpu::request_async`].
    #[cfg(not(target_family = "wasm"))]
    pub fn request() -> Result<Self, Error> {
        tracing::info_span!("start device").in_scope(|| super::block_on(Self::request_async()))
    }
}
