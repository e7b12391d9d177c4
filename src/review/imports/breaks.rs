//! The imports that one upgrade breaks, and their alerts.

use super::importer::{FileImports, Importer};
use super::losses::Upgrade;
use super::new_side::NewSide;
use crate::diff::{Alert, AlertKind, Location, Side};
use crate::error::Result;
use crate::python::Import;
use crate::review::words::PackageChange;
use crate::source::Engine;
use crate::wording::Wording;
use std::collections::HashSet;

/// The packages go by their positions.
pub(super) struct Break {
    /// `None` for the project's own code.
    pub importer: Option<usize>,
    pub upgraded: usize,
    pub dotted: String,
    location: Location,
}

struct Place<'a> {
    importer: Option<usize>,
    file: &'a FileImports,
    import: &'a Import,
}

/// One for each package and name. The project's own code gets one for each place.
pub(super) fn find(
    upgrade: &Upgrade<'_>,
    importers: &[Importer],
    own_code: &[FileImports],
    engine: &Engine,
) -> Result<Vec<Break>> {
    let needing = importers
        .iter()
        .filter(|it| it.needs.contains(&upgrade.position));
    let mut places = Vec::new();
    for (importer, files) in needing
        .map(|it| (Some(it.position), &it.files[..]))
        .chain([(None, own_code)])
    {
        for file in files {
            places.extend(file.imports.iter().map(|import| Place {
                importer,
                file,
                import,
            }));
        }
    }
    if places.is_empty() {
        return Ok(Vec::new());
    }
    let lost = upgrade.lost_names(
        &Vec::from_iter(places.iter().map(|place| place.import)),
        engine,
    )?;

    let mut seen = HashSet::new();
    let mut breaks = Vec::new();
    for (
        Place {
            importer,
            file,
            import,
        },
        names,
    ) in places.into_iter().zip(lost)
    {
        for dotted in names
            .into_iter()
            .filter(|dotted| !file.may_have_made(import, dotted))
        {
            if importer.is_none() || seen.insert((importer, dotted.clone())) {
                breaks.push(Break {
                    importer,
                    upgraded: upgrade.position,
                    dotted,
                    location: Location::new(Side::New, &file.path).at_line(import.line),
                });
            }
        }
    }
    Ok(breaks)
}

impl Break {
    pub fn alert(&self, side: &NewSide<'_>) -> Alert {
        let release = |position: usize| {
            let version = side
                .package(position)
                .new
                .and_then(|it| it.version.as_ref());
            Wording::of_name(&format!(
                "{} {}",
                side.name(position).normalized(),
                version.map_or("", |it| it.as_str())
            ))
        };
        let place = format!("{}:{}", self.location.path, self.location.line.unwrap_or(1));
        let wording = match self.importer {
            Some(position) => {
                let start = release(position).words(" imports ").value(&self.dotted);
                start.words(" (").name(&place).words(")")
            }
            None => Wording::of_name(&place)
                .words(" imports ")
                .value(&self.dotted),
        };
        let verb = match side.package(self.upgraded).change {
            PackageChange::Upgraded => " removes",
            _ => " lacks",
        };
        let wording = wording
            .words(", which ")
            .then(&release(self.upgraded))
            .words(verb);
        Alert::new(AlertKind::ImportBroken, self.location.clone(), wording)
    }
}
