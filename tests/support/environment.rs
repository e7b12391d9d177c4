//! A small installer, which makes environments to audit.

use super::{Built, demo, put, record_hash};
use std::fs;
use std::path::PathBuf;
use truewheel::{Auditor, Report, Verifier};

pub const SITE: &str = "lib/python3.12/site-packages";
pub const RECORD: &str = "demo-1.0.dist-info/RECORD";

pub const COMMAND: &str = "../../../bin/demo";
pub const COMMAND_TEXT: &str = "#!/env/bin/python
import sys
from demo.core import answer
if __name__ == '__main__':
    sys.argv[0] = sys.argv[0].removesuffix('.exe')
    sys.exit(answer())
";

pub struct Environment {
    folder: tempfile::TempDir,
    site: &'static str,
}

impl Environment {
    pub fn empty(site: &'static str) -> Self {
        Self {
            folder: tempfile::tempdir().unwrap(),
            site,
        }
    }

    /// A POSIX environment with a wheel that has a command, a script and a header.
    pub fn with_demo() -> Self {
        let environment = Self::empty(SITE);
        let wheel = demo().info(
            "entry_points.txt",
            "[console_scripts]\ndemo = demo.core:answer\n",
        );
        environment.install(
            &wheel
                .file("demo-1.0.data/scripts/run", "#!python\nprint(1)\n")
                .file("demo-1.0.data/headers/a.h", "")
                .build(),
        );
        environment.add_listed(COMMAND, COMMAND_TEXT);
        environment
    }

    pub fn root(&self) -> PathBuf {
        self.folder.path().join("env")
    }

    pub fn wheels(&self) -> PathBuf {
        self.folder.path().join("wheels")
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root().join(self.site).join(path)
    }

    pub fn put(&self, path: &str, content: impl AsRef<[u8]>) {
        put(&self.path(""), path, content);
    }

    pub fn remove(&self, path: &str) {
        fs::remove_file(self.path(path)).unwrap();
    }

    pub fn edit(&self, path: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.path(path)).unwrap();
        assert!(text.contains(old), "{path} has no {old}");
        self.put(path, text.replace(old, new));
    }

    pub fn add_row(&self, row: &str) {
        self.put(
            RECORD,
            fs::read_to_string(self.path(RECORD)).unwrap() + row + "\r\n",
        );
    }

    pub fn add_listed(&self, path: &str, content: &str) {
        self.put(path, content);
        self.add_row(&format!(
            "{path},{},{}",
            record_hash(content),
            content.len()
        ));
    }

    /// Changes a file, and its row with it.
    pub fn replace_listed(&self, path: &str, content: &str) {
        let record = fs::read_to_string(self.path(RECORD)).unwrap();
        let row = record.lines().find(|row| row.starts_with(path)).unwrap();
        self.edit(RECORD, &format!("{row}\r\n"), "");
        self.add_listed(path, content);
    }

    /// Installs as pip does: the wheel's rows are copied unchecked, and only rewritten scripts are hashed.
    pub fn install(&self, wheel: &Built) {
        wheel.write(&self.wheels());
        let (record, files) = wheel.entries.split_last().unwrap();
        let places = |text: &str| {
            text.replace("demo-1.0.data/scripts/", "../../../bin/")
                .replace(
                    "demo-1.0.data/headers/",
                    "../../../include/site/python3.12/demo/",
                )
        };
        let mut rows = places(str::from_utf8(&record.content).unwrap());
        for file in files {
            let (old, path) = (
                String::from_utf8_lossy(&file.content),
                places(str::from_utf8(&file.name).unwrap()),
            );
            let new = old.replace("#!python", "#!/env/bin/python");
            rows = rows.replace(
                &format!("{},{}", record_hash(&*old), old.len()),
                &format!("{},{}", record_hash(&new), new.len()),
            );
            self.put(&path, new);
        }
        self.put(
            str::from_utf8(&record.name).unwrap(),
            rows.replace('\n', "\r\n"),
        );
    }

    pub fn audit(&self, with_wheels: bool) -> Vec<Report> {
        let auditor = if with_wheels {
            Auditor::new().wheels(self.wheels())
        } else {
            Auditor::new()
        };
        auditor.audit(self.root()).unwrap()
    }

    /// With the original wheels.
    pub fn audit_by(&self, verifier: Verifier) -> truewheel::Result<Vec<Report>> {
        let auditor = Auditor::new().wheels(self.wheels());
        auditor.verifier(verifier).audit(self.root())
    }
}
