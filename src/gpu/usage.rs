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
    /// A colour attachment whose every pixel will be written.
    ReplacedColor,
    /// A colour attachment that is drawn over.
    BlendedColor,
    /// A depth attachment that starts at zero, which is infinitely far.
    ClearedDepth,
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
            Self::ClearedColor | Self::ReplacedColor | Self::BlendedColor => (
                Stage::COLOR_ATTACHMENT_OUTPUT,
                Access::COLOR_ATTACHMENT_READ | Access::COLOR_ATTACHMENT_WRITE,
                Layout::COLOR_ATTACHMENT_OPTIMAL,
            ),
            Self::ClearedDepth => (
                Stage::EARLY_FRAGMENT_TESTS | Stage::LATE_FRAGMENT_TESTS,
                Access::DEPTH_STENCIL_ATTACHMENT_READ | Access::DEPTH_STENCIL_ATTACHMENT_WRITE,
                Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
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

    /// How an attachment starts. `None` for a use that is no attachment.
    pub(super) fn load_op(self) -> Option<vk::AttachmentLoadOp> {
        match self {
            Self::ClearedColor | Self::ClearedDepth => Some(vk::AttachmentLoadOp::CLEAR),
            Self::ReplacedColor => Some(vk::AttachmentLoadOp::DONT_CARE),
            Self::BlendedColor => Some(vk::AttachmentLoadOp::LOAD),
            _ => None,
        }
    }

    pub(super) fn discards_contents(self) -> bool {
        matches!(self, Self::ClearedColor | Self::ReplacedColor | Self::ClearedDepth)
    }
}
