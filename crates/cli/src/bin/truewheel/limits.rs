//! The flags that change limits. Each is `--max-` and the limit's id.

use clap::Args;
use truewheel::{Limit, Limits};

const HEADING: &str = "Limits (a SIZE may end in K, M, G or T)";

#[derive(Args)]
#[command(next_help_heading = HEADING)]
pub struct LimitArgs {
    /// Members in one wheel [default: 1000000]
    #[arg(long, value_name = "N")]
    max_members: Option<u64>,
    /// Uncompressed bytes in one wheel [default: 64G]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_total_size: Option<u64>,
    /// Bytes of RECORD [default: 256M]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_record_size: Option<u64>,
    /// Bytes of METADATA, WHEEL, entry_points.txt, a .pth file or a lock [default: 32M]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_metadata_size: Option<u64>,
    /// Lines of RECORD, METADATA, WHEEL or entry_points.txt [default: 2000000]
    #[arg(long, value_name = "N")]
    max_lines: Option<u64>,
    /// Headers of METADATA or WHEEL, or entries of entry_points.txt [default: 100000]
    #[arg(long, value_name = "N")]
    max_entries: Option<u64>,
    /// Nesting in a marker or a licence expression, up to 200 [default: 100]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=200))]
    max_nesting: Option<u64>,
    /// Findings for one wheel or distribution [default: 100000]
    #[arg(long, value_name = "N")]
    max_findings: Option<u64>,
    /// Bytes of one row of RECORD [default: 128K]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_row_size: Option<u64>,
    /// Bytes of one requirement, marker, set of specifiers or licence expression [default: 64K]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_value_size: Option<u64>,
    /// Bytes of the name of a dist-info folder or of a group of entry points [default: 1K]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_name_size: Option<u64>,
    /// Bytes of a Python module that is parsed or compared, up to 1G [default: 1M]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_source_size: Option<u64>,
    /// Depth of brackets, blocks and chained operators in such a module, up to 2000 [default: 1000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=2000))]
    max_source_nesting: Option<u64>,
    /// Bytes of one wheel that is downloaded [default: 8G]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_download: Option<u64>,
    /// Bytes of one page of an index [default: 64M]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_page_size: Option<u64>,
}

impl LimitArgs {
    pub fn to_limits(&self) -> Limits {
        let given = [
            (Limit::Members, self.max_members),
            (Limit::TotalSize, self.max_total_size),
            (Limit::RecordSize, self.max_record_size),
            (Limit::MetadataSize, self.max_metadata_size),
            (Limit::Lines, self.max_lines),
            (Limit::Entries, self.max_entries),
            (Limit::Nesting, self.max_nesting),
            (Limit::Findings, self.max_findings),
            (Limit::RowSize, self.max_row_size),
            (Limit::ValueSize, self.max_value_size),
            (Limit::NameSize, self.max_name_size),
            (Limit::SourceSize, self.max_source_size),
            (Limit::SourceNesting, self.max_source_nesting),
            (Limit::Download, self.max_download),
            (Limit::PageSize, self.max_page_size),
        ];
        with_given(Limits::new(), given)
    }
}

// For the commands that compare text.
#[derive(Args)]
#[command(next_help_heading = HEADING)]
pub struct TextLimitArgs {
    /// Bytes of a file that is diffed as text, up to 1G [default: 64M]
    #[arg(long, value_name = "SIZE", value_parser = parse_text_size)]
    max_text_size: Option<u64>,
    /// Lines of a file that is diffed as text [default: 1000000]
    #[arg(long, value_name = "N")]
    max_text_lines: Option<u64>,
    /// Bytes of all the text of one diff, except in a listing or a patch [default: 64M]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_diff_size: Option<u64>,
}

impl TextLimitArgs {
    pub fn add_to(&self, limits: Limits) -> Limits {
        let given = [
            (Limit::TextSize, self.max_text_size),
            (Limit::TextLines, self.max_text_lines),
            (Limit::DiffSize, self.max_diff_size),
        ];
        with_given(limits, given)
    }
}

fn with_given(mut limits: Limits, given: impl IntoIterator<Item = (Limit, Option<u64>)>) -> Limits {
    for (limit, value) in given {
        if let Some(value) = value {
            limits = limits.with(limit, value);
        }
    }
    limits
}

fn parse_text_size(text: &str) -> Result<u64, &'static str> {
    let size = parse_size(text)?;
    if size > 1 << 30 {
        return Err("the most is 1G");
    }
    Ok(size)
}

/// Reads `4096`, `32M`, `32 MB` or `32MiB`. The units are powers of 1024.
pub fn parse_size(text: &str) -> Result<u64, &'static str> {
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
