use tracing::Instrument;
use wgpu::Features;

use super::Gpu;
use crate::Error;

/// What to ask of the system when the caller has no device of its own.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Request {
    /// Features to turn on where the adapter has them. By default, [`Gpu::USEFUL_FEATURES`].
    /// Experimental ones stay off, but see [`Request::with_cooperative_matrices`].
    pub features: Features,
    /// The limits to ask for. By default WebGPU's, lowered to what the adapter has.
    pub limits: wgpu::Limits,
    /// Whether a driver that runs on the CPU will do. By default it does.
    pub allow_software: bool,
    /// Whether Direct3D 12 with the old compiler, FXC, will do. By default it does, though FXC
    /// takes seconds or minutes over a shader, on every run.
    pub allow_fxc: bool,
    consent: wgpu::ExperimentalFeatures,
}

impl Default for Request {
    fn default() -> Self {
        Self {
            features: Gpu::USEFUL_FEATURES,
            limits: wgpu::Limits::default(),
            allow_software: true,
            allow_fxc: true,
            consent: wgpu::ExperimentalFeatures::disabled(),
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

    /// Consents to wgpu's experimental cooperative matrices, which make the larger demosaic
    /// networks several times faster. Without this a request leaves them off.
    ///
    /// # Safety
    /// wgpu does not bounds-check cooperative loads and stores. The kernel crates keep theirs in
    /// bounds, and [`Gpu::kernel`] refuses them. Any shader that is made directly on
    /// [`Gpu::device`] must do one or the other.
    #[allow(unsafe_code)]
    #[must_use]
    pub unsafe fn with_cooperative_matrices(self) -> Self {
        // SAFETY: `open` asks for no other experimental feature, and the caller answers for this one.
        Self { consent: unsafe { wgpu::ExperimentalFeatures::enabled() }, ..self }
    }

    /// Opens a device on the fastest adapter that will do.
    pub async fn open(&self) -> Result<Gpu, Error> {
        self.open_device().instrument(tracing::info_span!("start device")).await
    }

    async fn open_device(&self) -> Result<Gpu, Error> {
        let adapter = self.adapter().await?;
        let mut experimental = Features::all_experimental_mask();
        experimental.set(Features::EXPERIMENTAL_COOPERATIVE_MATRIX, !self.consent.is_enabled());
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("twinpass"),
            required_features: (self.features - experimental) & adapter.features(),
            required_limits: self.limits.clone().or_worse_values_from(&adapter.limits()),
            experimental_features: self.consent,
            ..Default::default()
        };
        let opened = adapter.request_device(&descriptor).await;
        let (device, queue) = opened.map_err(|error| Error::NoDevice(error.to_string()))?;
        Ok(Gpu::with_adapter(&adapter, device, queue))
    }

    /// wgpu's choice, or if that will not do, another that will.
    async fn adapter(&self) -> Result<wgpu::Adapter, Error> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env()
                .unwrap_or(wgpu::PowerPreference::HighPerformance),
            ..Default::default()
        };
        let instance = Self::instance();
        let first = instance.request_adapter(&options).await;
        let first = first.map_err(|error| Error::NoAdapter(error.to_string()))?;
        let objection = |adapter: &wgpu::Adapter| {
            let info = adapter.get_info();
            self.objection(info.device_type, info.backend, adapter.features())
        };
        let Some(reason) = objection(&first) else { return Ok(first) };
        let others = instance.enumerate_adapters(wgpu::Backends::all()).await.into_iter();
        others
            .filter(|adapter| objection(adapter).is_none())
            .min_by_key(|adapter| adapter.get_info().device_type != wgpu::DeviceType::DiscreteGpu)
            .ok_or_else(|| Error::NoAdapter(format!("{} {reason}", first.get_info().name)))
    }

    fn objection(
        &self,
        kind: wgpu::DeviceType,
        backend: wgpu::Backend,
        features: Features,
    ) -> Option<&'static str> {
        // Both features need shader model 6, which FXC never reaches, and nearly every card has one.
        let has_dxc = features.intersects(Features::SUBGROUP | Features::SHADER_F16);
        if kind == wgpu::DeviceType::Cpu && !self.allow_software {
            Some("is a software driver")
        } else if backend == wgpu::Backend::Dx12 && !has_dxc && !self.allow_fxc {
            Some("compiles its shaders with FXC")
        } else {
            None
        }
    }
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
        super::block_on(Self::request_async())
    }
}

#[test]
fn only_direct3d_without_shader_model_6_counts_as_fxc() {
    use wgpu::Backend::{Dx12, Vulkan};

    let (card, none) = (wgpu::DeviceType::DiscreteGpu, Features::empty());
    let strict = Request { allow_fxc: false, ..Request::default() };
    assert!(strict.objection(card, Dx12, none).is_some());
    assert!(strict.objection(card, Dx12, Features::SUBGROUP).is_none());
    assert!(strict.objection(card, Vulkan, none).is_none());
    assert!(Request::default().objection(card, Dx12, none).is_none());
}
