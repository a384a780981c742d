//! What a device's own compiler says of a shader.

use std::rc::Rc;

use anyhow::{Context, Result};
use ash::{khr, vk};

use super::{GpuOptions, Instance, Pipeline, PipelineState, adapter::Purpose, device::Device};

#[derive(Clone)]
pub struct Statistic {
    /// The driver's own.
    pub name: String,
    pub value: f64,
}

/// A device that only compiles. Nothing can be submitted through this, so Mesa's null device is enough.
pub struct DeviceCompiler(Rc<Device>);

impl DeviceCompiler {
    pub fn open(options: &GpuOptions) -> Result<Self> {
        let instance = Instance::new(options.validation.as_ref(), None)?;
        Device::new(instance, options, Purpose::Statistics).map(Self)
    }

    pub fn name(&self) -> &str {
        &self.0.adapter.name
    }

    /// The fragment shader's numeric statistics.
    ///
    /// # Safety
    /// As for [`Pipeline::new`].
    pub unsafe fn statistics(
        &self,
        vertex: &[u32],
        fragment: &[u32],
        state: &PipelineState,
    ) -> Result<Vec<Statistic>> {
        use vk::PipelineExecutableStatisticFormatKHR as Format;
        let gpu = &self.0;
        let queries =
            khr::pipeline_executable_properties::Device::new(&gpu.instance.raw, &gpu.device);
        // SAFETY: the shaders are the caller's to vouch for. The device was opened with the extension, so
        // its pipelines keep statistics. A value's format says which field of its union is set.
        unsafe {
            let pipeline = Pipeline::new(gpu, "statistics", vertex, fragment, state)?;
            let raw = pipeline.handle.raw;
            let executables = queries.get_pipeline_executable_properties(
                &vk::PipelineInfoKHR::default().pipeline(raw),
            )?;
            let index = executables
                .iter()
                .position(|it| it.stages.contains(vk::ShaderStageFlags::FRAGMENT));
            let index = index
                .with_context(|| format!("{} reports nothing of fragment shaders", self.name()))?;
            let info = vk::PipelineExecutableInfoKHR::default()
                .pipeline(raw)
                .executable_index(index as u32);
            let numeric = |statistic: &vk::PipelineExecutableStatisticKHR| {
                let value = match statistic.format {
                    Format::INT64 => statistic.value.i64 as f64,
                    Format::UINT64 => statistic.value.u64 as f64,
                    Format::FLOAT64 => statistic.value.f64,
                    _ => return None,
                };
                Some(Statistic {
                    name: statistic.name_as_c_str().ok()?.to_string_lossy().into(),
                    value,
                })
            };
            Ok(queries
                .get_pipeline_executable_statistics(&info)?
                .iter()
                .filter_map(numeric)
                .collect())
        }
    }
}
