//! The one table from how an image is used to its stage, access and layout.
//!
//! No use has the GENERAL layout, so a missing barrier between a write and a read shows as a layout error.

use ash::vk::{self, AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stage};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Use {
    /// New, or just acquired from the swapchain.
    Nothing,
    /// A colour attachment that starts at zero.
    ClearedColor,
    /// A colour attachment that starts at this opaque colour.
    FilledColor([u8; 3]),
    /// A colour attachment whose every pixel will be written.
    ReplacedColor,
    /// A colour attachment that is drawn over.
    BlendedColor,
    /// A depth attachment that starts at zero, which is infinitely far.
    ClearedDepth,
    /// A depth attachment that is only read: by the depth test, and by any sampler.
    TestedDepth,
    Sampled,
    CopySource,
    CopyTarget,
    Present,
}

impl Use {
    pub(super) fn scope(self) -> (Stage, Access, Layout) {
        match self {
            // The acquire semaphore is waited for at the transfer stage, and this chains to it.
            Self::Nothing => (Stage::TRANSFER, Access::NONE, Layout::UNDEFINED),
            Self::ClearedColor
            | Self::FilledColor(_)
            | Self::ReplacedColor
            | Self::BlendedColor => (
                Stage::COLOR_ATTACHMENT_OUTPUT,
                Access::COLOR_ATTACHMENT_READ | Access::COLOR_ATTACHMENT_WRITE,
                Layout::COLOR_ATTACHMENT_OPTIMAL,
            ),
            Self::ClearedDepth => (
                Stage::EARLY_FRAGMENT_TESTS | Stage::LATE_FRAGMENT_TESTS,
                Access::DEPTH_STENCIL_ATTACHMENT_READ | Access::DEPTH_STENCIL_ATTACHMENT_WRITE,
                Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
            ),
            Self::TestedDepth => (
                Stage::EARLY_FRAGMENT_TESTS | Stage::LATE_FRAGMENT_TESTS | Stage::FRAGMENT_SHADER,
                Access::DEPTH_STENCIL_ATTACHMENT_READ | Access::SHADER_READ,
                Layout::DEPTH_STENCIL_READ_ONLY_OPTIMAL,
            ),
            Self::Sampled => {
                (Stage::FRAGMENT_SHADER, Access::SHADER_READ, Layout::SHADER_READ_ONLY_OPTIMAL)
            }
            Self::CopySource => {
                (Stage::TRANSFER, Access::TRANSFER_READ, Layout::TRANSFER_SRC_OPTIMAL)
            }
            Self::CopyTarget => {
                (Stage::TRANSFER, Access::TRANSFER_WRITE, Layout::TRANSFER_DST_OPTIMAL)
            }
            Self::Present => (Stage::ALL_COMMANDS, Access::NONE, Layout::PRESENT_SRC_KHR),
        }
    }

    /// What an image must have been made with.
    pub(super) fn needs(self) -> vk::ImageUsageFlags {
        use vk::ImageUsageFlags as Usage;
        match self {
            Self::Nothing | Self::Present => Usage::empty(),
            Self::ClearedColor
            | Self::FilledColor(_)
            | Self::ReplacedColor
            | Self::BlendedColor => Usage::COLOR_ATTACHMENT,
            Self::ClearedDepth | Self::TestedDepth => Usage::DEPTH_STENCIL_ATTACHMENT,
            Self::Sampled => Usage::SAMPLED,
            Self::CopySource => Usage::TRANSFER_SRC,
            Self::CopyTarget => Usage::TRANSFER_DST,
        }
    }

    /// How an attachment starts and ends. `None` for a use that is no attachment.
    pub(super) fn attachment(self) -> Option<vk::RenderingAttachmentInfo<'static>> {
        use vk::{AttachmentLoadOp as Load, AttachmentStoreOp as Store};
        let info = vk::RenderingAttachmentInfo::default()
            .image_layout(self.scope().2)
            .store_op(Store::STORE);
        Some(match self {
            Self::ClearedColor | Self::ClearedDepth => info.load_op(Load::CLEAR),
            Self::FilledColor([r, g, b]) => {
                let float32 = [r, g, b, u8::MAX].map(|code| f32::from(code) / 255.0);
                info.load_op(Load::CLEAR)
                    .clear_value(vk::ClearValue { color: vk::ClearColorValue { float32 } })
            }
            Self::ReplacedColor => info.load_op(Load::DONT_CARE),
            Self::BlendedColor => info.load_op(Load::LOAD),
            Self::TestedDepth => info.load_op(Load::LOAD).store_op(Store::NONE),
            _ => return None,
        })
    }

    pub(super) fn discards_contents(self) -> bool {
        matches!(
            self,
            Self::ClearedColor | Self::FilledColor(_) | Self::ReplacedColor | Self::ClearedDepth
        )
    }
}
