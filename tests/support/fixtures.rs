//! The wheels that are committed under fixtures/.

use super::{Built, Project, project};

fn release(version: &str, fields: &str) -> Project {
    project("demo", version)
        .file("demo/__init__.py", format!("__version__ = \"{version}\"\n"))
        .fields("Summary: A wheel to try truewheel on\nLicense-Expression: MIT\nProvides-Extra: color\n")
        .fields(fields)
}

/// Each with its folder.
pub fn all() -> [(&'static str, Built); 3] {
    let good = release(
        "1.0",
        "Requires-Python: >=3.9\nRequires-Dist: idna (<4,>=2.5)\nRequires-Dist: rich>=12; extra == 'color'\n",
    )
    .build();
    let later = release("1.1", "Requires-Python: >=3.10\nRequires-Dist: idna>=2.5,<4\nRequires-Dist: click>=8\nRequires-Dist: rich>=13; extra == \"color\"\n")
        .file("demo/core.py", super::CHANGED_TEXT)
        .file("demo/cli.py", "from demo.core import answer\n\n\ndef main():\n    print(answer())\n")
        .info("entry_points.txt", "[console_scripts]\ndemo = demo.cli:main\n");
    [
        ("good", good.clone()),
        ("tampered", good.tampered()),
        ("later", later.build()),
    ]
}
