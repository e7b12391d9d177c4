//! The rules for METADATA, where there is no wheel.

use super::verifier::Verifier;
use crate::error::Result;
use crate::examine::{Identity, MetadataPlace, check_metadata};
use crate::format::Metadata;
use crate::limits::Limit;
use crate::report::{Finding, Findings, Report, TargetKind};
use std::path::Path;

impl Verifier {
    /// Checks a METADATA file by itself, as an index serves it beside a wheel (PEP 658). `name` is
    /// the report's target.
    ///
    /// Every rule for METADATA is checked, except those that compare it with the rest of a wheel.
    /// The lock is not used. `Err` means that the run was cancelled or out of time.
    ///
    /// ```
    /// use truewheel::{Rule, Verifier};
    ///
    /// let metadata = b"Metadata-Version: 2.4\nName: demo\nVersion: 1.0\nRequires-Dist: idna>=2.*\n";
    /// let report = Verifier::new().verify_metadata("demo-1.0-py3-none-any.whl.metadata", metadata)?;
    /// assert_eq!(report.findings()[0].rule(), Rule::RequirementInvalid);
    /// assert_eq!(report.findings()[0].line(), Some(4));
    /// # Ok::<(), truewheel::Error>(())
    /// ```
    pub fn verify_metadata(&self, name: impl AsRef<Path>, bytes: &[u8]) -> Result<Report> {
        let target = name.as_ref();
        let limits = &self.engine.limits;
        let interruption = &self.engine.interruption;
        interruption.check(target)?;

        let mut report = Report::new(target, TargetKind::Metadata);
        let mut findings = Findings::new(limits);
        if let Err(excess) = limits.check(Limit::MetadataSize, bytes.len() as u64) {
            findings.push(Finding::excess_at("METADATA", excess));
        } else {
            let metadata = Metadata::parse_with(bytes, limits);
            check_metadata(
                &metadata,
                MetadataPlace::Alone,
                interruption,
                target,
                &mut findings,
            )?;
            let identity = Identity::of(Some(&metadata), None);
            report.name = identity.name;
            report.version = identity.version;
            report.metadata = Some(metadata);
        }
        report.add(findings.into_vec(), &self.policy);
        Ok(report)
    }
}
