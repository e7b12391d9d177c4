//! The flags that change limits. Each is `--max-` and the limit's id, and is shown by `--help` but not by `-h`.

use clap::Args;
use clap::builder::ValueParser;
use truewheel::{Limit, Limits};

const HEADING: &str = "Limits (a SIZE may end in K, M, G or T)";

#[derive(Args)]
#[command(next_help_heading = HEADING)]
pub struct LimitArgs {
    /// Maximum number of files and directories in one wheel [default: 1000000]
    #[arg(long, hide_short_help = true, value_name = "N", value_parser = count(Limit::Members))]
    max_members: Option<LimitValue>,
    /// Maximum uncompressed size of one wheel [default: 64G]
    #[arg(long, hide_short_help = true, value_name = "SIZE", value_parser = size(Limit::TotalSize))]
    max_total_size: Option<LimitValue>,
    /// Maximum length of a dist-info directory name or an entry point group name [default: 1K]
    #[arg(long, hide_short_help = true, value_name = "SIZE", value_parser = size(Limit::NameSize))]
    max_name_size: Option<LimitValue>,
    /// Maximum size of RECORD [default: 256M]
    #[arg(long, hide_short_help = true, value_name = "SIZE", value_parser = size(Limit::RecordSize))]
    max_record_size: Option<LimitValue>,
    /// Maximum size of one row of RECORD [default: 128K]
    #[arg(long, hide_short_help = true, value_name = "SIZE", value_parser = size(Limit::RowSize))]
    max_row_size: Option<LimitValue>,
    /// Maximum size of METADATA, WHEEL, entry_points.txt, a .pth file or a lock [default: 32M]
    #[arg(long, hide_short_help = true, value_name = "SIZE", value_parser = size(Limit::MetadataSize))]
    max_metadata_size: Option<LimitValue>,
    /// Maximum number of lines in RECORD, METADATA, WHEEL or entry_points.txt [default: 2000000]
    #[arg(long, hide_short_help = true, value_name = "N", value_parser = count(Limit::Lines))]
    max_lines: Option<LimitValue>,
    /// Maximum number of headers in METADATA or WHEEL, or of entries in entry_points.txt [default: 100000]
    #[arg(long, hide_short_help = true, value_name = "N", value_parser = count(Limit::Entries))]
    max_entries: Option<LimitValue>,
    /// Maximum size of one requirement, marker, set of specifiers or license expression [default: 64K]
    #[arg(long, hide_short_help = true, value_name = "SIZE", value_parser = size(Limit::ValueSize))]
    max_value_size: Option<LimitValue>,
    /// Maximum nesting depth of a marker or a license expression, up to 200 [default: 100]
    #[arg(long, hide_short_help = true, value_name = "N", value_parser = count(Limit::Nesting))]
    max_nesting: Option<LimitValue>,
    /// Maximum number of findings for one wheel or distribution [default: 100000]
    #[arg(long, hide_short_help = true, value_name = "N", value_parser = count(Limit::Findings))]
    max_findings: Option<LimitValue>,
    /// Maximum size of a Python module that is parsed or compared, up to 1G; raising it also raises the total parsing
    /// budget [default: 16M]
    #[arg(long, hide_short_help = true, value_name = "SIZE", value_parser = size(Limit::SourceSize))]
    max_source_size: Option<LimitValue>,
    /// Maximum depth of brackets, blocks and chained operators in a Python module, up to 2000 [default: 1000]
    #[arg(long, hide_short_help = true, value_name = "N", value_parser = count(Limit::SourceNesting))]
    max_source_nesting: Option<LimitValue>,
    /// Maximum size of one downloaded wheel [default: 8G]
    #[arg(long, hide_short_help = true, value_name = "SIZE", value_parser = size(Limit::Download))]
    max_download: Option<LimitValue>,
    /// Maximum size of one page of an index [default: 64M]
    #[arg(long, hide_short_help = true, value_name = "SIZE", value_parser = size(Limit::PageSize))]
    max_page_size: Option<LimitValue>,
    /// Maximum size of the provenance that an index gives for one file [default: 1M]
    #[arg(long, hide_short_help = true, value_name = "SIZE", value_parser = size(Limit::ProvenanceSize))]
    max_provenance_size: Option<LimitValue>,
}

impl LimitArgs {
    pub fn to_limits(&self) -> Limits {
        let values = [
            self.max_members,
            self.max_total_size,
            self.max_name_size,
            self.max_record_size,
            self.max_row_size,
            self.max_metadata_size,
            self.max_lines,
            self.max_entries,
            self.max_value_size,
            self.max_nesting,
            self.max_findings,
            self.max_source_size,
            self.max_source_nesting,
            self.max_download,
            self.max_page_size,
            self.max_provenance_size,
        ];
        apply(&values, Limits::new())
    }
}

// The limits of the commands that compare text.
#[derive(Args)]
#[command(next_help_heading = HEADING)]
pub struct TextLimitArgs {
    /// Maximum size of a file that is diffed as text, up to 1G [default: 64M]
    #[arg(long, hide_short_help = true, value_name = "SIZE", value_parser = size(Limit::TextSize))]
    max_text_size: Option<LimitValue>,
    /// Maximum number of lines in a file that is diffed as text [default: 1000000]
    #[arg(long, hide_short_help = true, value_name = "N", value_parser = count(Limit::TextLines))]
    max_text_lines: Option<LimitValue>,
    /// Maximum size of all the text of one diff, except in a listing or a patch [default: 64M]
    #[arg(long, hide_short_help = true, value_name = "SIZE", value_parser = size(Limit::DiffSize))]
    max_diff_size: Option<LimitValue>,
}

impl TextLimitArgs {
    pub fn add_to(&self, limits: Limits) -> Limits {
        let values = [self.max_text_size, self.max_text_lines, self.max_diff_size];
        apply(&values, limits)
    }
}

/// The value of one flag, which is known to be within the ceiling of its limit.
#[derive(Clone, Copy)]
struct LimitValue {
    limit: Limit,
    value: u64,
}

impl LimitValue {
    fn new(limit: Limit, value: u64) -> Result<Self, String> {
        match Limits::new().try_with(limit, value) {
            Ok(_) => Ok(Self { limit, value }),
            Err(error) => Err(error.to_string()),
        }
    }
}

fn apply(values: &[Option<LimitValue>], mut limits: Limits) -> Limits {
    for given in values.iter().flatten() {
        limits = limits.with(given.limit, given.value);
    }
    limits
}

fn count(limit: Limit) -> ValueParser {
    ValueParser::new(move |text: &str| {
        let number = text.parse().map_err(|_| "expected a whole number")?;
        LimitValue::new(limit, number)
    })
}

fn size(limit: Limit) -> ValueParser {
    ValueParser::new(move |text: &str| LimitValue::new(limit, parse_size(text)?))
}

/// Reads `4096`, `32M`, `32 MB` or `32MiB`. The units are powers of 1024.
fn parse_size(text: &str) -> Result<u64, &'static str> {
    const NOT_A_SIZE: &str = "expected a number of bytes, such as 4096 or 32M";
    let digits_end = text
        .find(|c: char| !c.is_ascii_digit())
        .unwrap_or(text.len());
    let (digits, unit) = text.split_at(digits_end);
    let number: u64 = digits.parse().map_err(|_| NOT_A_SIZE)?;
    let unit = unit.trim().to_ascii_uppercase();
    let factor: u64 = match unit.trim_end_matches('B').trim_end_matches('I') {
        "" => 1,
        "K" => 1 << 10,
        "M" => 1 << 20,
        "G" => 1 << 30,
        "T" => 1 << 40,
        _ => return Err(NOT_A_SIZE),
    };
    number.checked_mul(factor).ok_or(NOT_A_SIZE)
}
