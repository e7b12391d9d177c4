//! The Python code in a Jupyter notebook.

use serde::Deserialize;
use serde_json::value::RawValue;

/// These cell magics run the rest of the cell as Python, and these line magics the rest of the line.
const MAGICS_FOR_PYTHON: [&str; 4] = ["capture", "prun", "time", "timeit"];

#[derive(Deserialize)]
struct Document<'a> {
    #[serde(borrow)]
    cells: Vec<Cell<'a>>,
    #[serde(default)]
    metadata: Metadata,
}

#[derive(Deserialize)]
struct Cell<'a> {
    cell_type: String,
    /// One string, or a list of them. The raw text tells where in the file each one is.
    #[serde(borrow)]
    source: &'a RawValue,
}

#[derive(Default, Deserialize)]
struct Metadata {
    kernelspec: Option<Kernel>,
}

#[derive(Deserialize)]
struct Kernel {
    language: Option<String>,
}

/// The code cells of a notebook as one module.
#[derive(Default)]
pub(crate) struct Notebook {
    pub source: String,
    /// For each line of the source, the line of the file that has it.
    file_lines: Vec<usize>,
}

impl Notebook {
    /// A cell that is no Python, going by `is_python`, cannot run and is left out.
    pub fn parse(file: &[u8], is_python: impl Fn(&str) -> bool) -> serde_json::Result<Self> {
        let document: Document<'_> = serde_json::from_slice(file)?;
        let language = document.metadata.kernelspec.and_then(|it| it.language);
        let mut notebook = Self::default();
        if language.is_some_and(|it| !it.to_ascii_lowercase().starts_with("python")) {
            return Ok(notebook);
        }

        let (mut counted, mut file_line) = (0, 1);
        for cell in document.cells.iter().filter(|it| it.cell_type == "code") {
            let pieces = serde_json::from_str(cell.source.get()).unwrap_or(vec![cell.source]);
            let (mut code, mut file_lines) = (String::new(), Vec::new());
            for piece in pieces {
                let offset = piece.get().as_ptr().addr() - file.as_ptr().addr();
                file_line += memchr::memchr_iter(b'\n', &file[counted..offset]).count();
                counted = offset;
                let text: String = serde_json::from_str(piece.get())?;
                for line in text.split_inclusive('\n') {
                    if code.is_empty() || code.ends_with('\n') {
                        file_lines.push(file_line);
                    }
                    code += line;
                }
            }
            let forms = [Some(code.clone()), without_magics(&code)];
            if let Some(code) = forms.into_iter().flatten().find(|it| is_python(it)) {
                notebook
                    .source
                    .extend(code.lines().flat_map(|line| [line, "\n"]));
                notebook.file_lines.extend(file_lines);
            }
        }
        Ok(notebook)
    }

    pub fn file_line(&self, source_line: usize) -> usize {
        self.file_lines.get(source_line - 1).copied().unwrap_or(1)
    }
}

/// A cell with IPython's own lines replaced, or `None` if it is in another language.
fn without_magics(cell: &str) -> Option<String> {
    let mut code = String::new();
    for line in cell.lines() {
        let text = line.trim_start();
        let (first_word, rest) = text.split_once(' ').unwrap_or((text, ""));
        let is_for_python = MAGICS_FOR_PYTHON.contains(&first_word.trim_start_matches('%'));
        let assigned = text.split_once("= ").map_or(text, |(_, value)| value);
        let is_magic = [text, assigned]
            .iter()
            .any(|it| it.starts_with(['%', '!', '?']));
        let python = match text {
            _ if text.starts_with("%%") && !is_for_python => return None,
            _ if text.starts_with("%%") => "",
            _ if text.starts_with('%') && is_for_python && !rest.starts_with('-') => rest,
            _ if is_magic || (text.ends_with('?') && !text.contains('#')) => "pass",
            _ => text,
        };
        code += &format!("{}{python}\n", &line[..line.len() - text.len()]);
    }
    Some(code)
}
