//! A capture is diagnosed twice: from its depth, and in its shaders. This words the two as one report.

use super::{Diagnosis, Kind};

/// What became of the search for a decoder.
pub enum DecoderSearch {
    /// With the name of the copy that it read, if it did not read the target.
    Seen {
        event: u32,
        copy: Option<String>,
    },
    /// These events were tried.
    Unseen(Vec<u32>),
    NotDebuggable(u32, String),
    /// The texel is the normal already, so no reader can prove anything.
    Trivial,
}

impl Diagnosis {
    pub(in crate::diagnose) fn with_reading(
        mut self,
        reading: DecoderSearch,
        untested: &[u32],
    ) -> Self {
        if self.kind() == Kind::Healthy
            && matches!(reading, DecoderSearch::Seen { .. })
            && !untested.is_empty()
        {
            self.headline += &format!(
                " The events {untested:?} also read the target, and no decoder of theirs was tested."
            );
        }
        self.add(match reading {
            DecoderSearch::Seen { event, copy: None } => format!("The decoder is that of event {event}."),
            DecoderSearch::Seen { event, copy: Some(name) } => format!(
                "The decoder is that of event {event}, which reads the copy '{name}'. If that is a resolve, it blends the codes at edges, and those pixels were not tested."
            ),
            DecoderSearch::Unseen(tried) if tried.is_empty() => "The capture lists no reader, as when textures are bindless. Name the lighting draw with --event, or test the shader with --codec.".into(),
            DecoderSearch::Unseen(tried) => format!(
                "No known decoder showed in the events {tried:?}. If another draw lights the scene, name it with --event. Or test the shader with --codec."
            ),
            DecoderSearch::NotDebuggable(event, reason) => format!("{} Test the shader with --codec.", not_debuggable(event, &reason)),
            DecoderSearch::Trivial => "The texel is the normal already, so every reader has it. Test the shader with --codec.".into(),
        });
        self
    }

    /// This is the shaders' diagnosis. Their codec may be correct, and yet be given wrong normals.
    pub(in crate::diagnose) fn with_depth(mut self, mut of_depth: Self) -> Self {
        if self.verdict.yields_to_depth(&of_depth.verdict) {
            of_depth.add(format!(
                "That is what the depth shows. The shaders alone show this: {}",
                self.headline
            ));
            return of_depth;
        }
        if self.kind() == Kind::Healthy && of_depth.kind() != Kind::Healthy {
            self.headline += " Depth could not confirm the normals that go into the encoder.";
            self.findings.append(&mut of_depth.findings);
        }
        Self { maps: of_depth.maps, ..self }
    }

    /// This is the depth's diagnosis, and no known encoder showed in the shaders.
    pub(in crate::diagnose) fn without_shaders(
        mut self,
        writer: u32,
        why_not_debuggable: Option<String>,
        targets: &[String],
    ) -> Self {
        let refusal = why_not_debuggable.map(|reason| not_debuggable(writer, &reason));
        if self.kind() == Kind::Healthy {
            let reason = refusal.unwrap_or("The shader debugger showed no known encoder.".into());
            self.headline = format!("{reason} {}", self.headline);
        } else {
            self.paragraphs.extend(refusal);
        }
        if self.layout.is_none() {
            self.add(format!(
                "If the normals are in another target, pick it with --target: {}.",
                targets.join("; ")
            ));
        }
        Self { verdict: self.verdict.without_shaders(), ..self }
    }
}

fn not_debuggable(event: u32, reason: &str) -> String {
    let reason = Vec::from_iter(reason.trim_end_matches('.').split_whitespace()).join(" ");
    format!("RenderDoc cannot debug the shader of event {event}: {reason}.")
}
