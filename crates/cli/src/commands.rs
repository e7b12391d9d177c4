//! The commands: how the options of each become calls of the library.

use crate::accepting;
use crate::environment::{default_environment, python_folders, repository_root};
use crate::frontend::{Error, Notice};
use crate::options::{
    AuditOptions, CheckOptions, CompareOptions, Format, RepairOptions, ReviewOptions,
};
use crate::review_side::{self, AcceptedFiles};
use crate::rules::{RuleChoices, RuleOptions};
use crate::runner::{Argument, Runner, WheelInput};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use truewheel::diff::{Comparison, DeltaStream, FileDelta, Sides};
use truewheel::render::{Annotations, Sarif};
use truewheel::{
    Auditor, Checker, Delta, Differ, ErrorKind, Inspection, Repair, Repairer, Report, Review,
    Reviewer, Summary, Wheel, render,
};

/// The input of `check`.
pub enum Release {
    /// Wheels, sdists and folders of them.
    Arguments(Vec<Argument>),
    /// A wheel that the caller gives as bytes or as an open file.
    Upload(Wheel),
}

impl Runner {
    pub fn verify(mut self, input: WheelInput, rules: RuleOptions) -> Result<Report, Error> {
        match &input {
            WheelInput::Argument(argument) => {
                self.apply_rules(rules, argument.path().as_slice())?
            }
            WheelInput::Upload(_) => self.apply_rules(for_upload(rules), &[])?,
        }
        let wheel = self.wheel(input)?;
        Ok(self.verifier.verify(&wheel)?)
    }

    pub fn verify_all(
        mut self,
        arguments: Vec<Argument>,
        rules: RuleOptions,
        on_report: impl FnMut(Report) -> io::Result<()>,
    ) -> Result<Summary, Error> {
        self.apply_rules(rules, &paths_among(&arguments))?;
        let targets = self.targets(arguments)?;
        Ok(self.verifier.verify_all(targets, on_report)?)
    }

    pub fn check(
        mut self,
        release: Release,
        options: CheckOptions,
        mut on_report: impl FnMut(Report) -> io::Result<()>,
    ) -> Result<Summary, Error> {
        // The current folder is not what an upload or a published wheel was built from.
        let may_be_built_here = match &release {
            Release::Arguments(arguments) => {
                self.apply_rules(options.rules, &paths_among(arguments))?;
                !arguments
                    .iter()
                    .any(|it| matches!(it, Argument::Request(_)))
            }
            Release::Upload(_) => {
                self.apply_rules(for_upload(options.rules), &[])?;
                false
            }
        };
        let checker = Checker::new().verifier(self.verifier.clone());
        let checker = match options.source {
            Some(folder) => checker.source(folder),
            None if may_be_built_here && !options.no_source => checker.source_if_named("."),
            None => checker,
        };
        // A default that is no virtual environment, such as a deleted one, must not stop the check.
        let is_usable = |folder: &PathBuf| may_be_built_here && folder.join("pyvenv.cfg").is_file();
        let own_environment = || default_environment().filter(is_usable);
        let checker = match options.env.or_else(own_environment) {
            Some(folder) => checker.environment(folder),
            None => checker,
        };
        match release {
            Release::Arguments(arguments) => {
                Ok(checker.check_all(self.targets(arguments)?, on_report)?)
            }
            Release::Upload(wheel) => {
                let report = checker.check(&wheel)?;
                let summary = Summary::from_iter([&report]);
                on_report(report)?;
                Ok(summary)
            }
        }
    }

    pub fn audit(
        mut self,
        environments: &[PathBuf],
        options: AuditOptions,
    ) -> Result<Vec<Report>, Error> {
        let checked = environments.iter().chain(&options.wheels);
        self.apply_rules(
            options.rules,
            &Vec::from_iter(checked.map(PathBuf::as_path)),
        )?;
        let mut auditor = Auditor::new()
            .verifier(self.verifier.clone())
            .changes(options.show_changes);
        if let Some(lock) = auditor.lock() {
            self.fetch_settings.add_project_beside(lock);
        }
        if options.fetch || auditor.lock().is_some() {
            let fetcher = self.start_fetcher(environments)?;
            auditor = auditor.provider(fetcher).only_locked(!options.fetch);
        }
        if let Some(folder) = options.wheels {
            auditor = auditor.wheels(folder);
        }
        auditor = match options.bytecode {
            Some(name) => auditor.bytecode(find_interpreter(&name)?),
            None if options.no_bytecode => auditor,
            None => {
                let first = options.first_python_folder.into_iter();
                auditor.bytecode_from(first.chain(python_folders()))
            }
        };
        let audited = auditor.audit_all(environments);
        self.report_fetches();
        match audited {
            Err(error) if options.error_as_report => Ok(vec![Report::from(error)]),
            result => Ok(result?),
        }
    }

    pub fn inspect(mut self, input: WheelInput) -> Result<Inspection, Error> {
        let wheel = self.wheel(input)?;
        Ok(self.verifier.inspect(&wheel)?)
    }

    pub fn repair(mut self, input: WheelInput, options: RepairOptions) -> Result<Repair, Error> {
        let wheel = self.wheel(input)?;
        let choices = RuleChoices {
            allow: options.allow,
            ..RuleChoices::default()
        };
        let verifier = self.verifier.cancellation(self.frontend.cancellation());
        let mut repairer = Repairer::new()
            .verifier(choices.apply(verifier))
            .accept_all(options.accept_all)
            .dry_run(options.dry_run);
        for paths in options.accept {
            repairer = repairer.accept(paths);
        }
        Ok(repairer.repair(&wheel, options.out_dir)?)
    }

    /// Opens or fetches two wheels for a comparison.
    pub fn diff(mut self, inputs: Sides<WheelInput>, fold: bool) -> Result<Diff, Error> {
        Ok(Diff {
            wheels: self.wheel_pair(inputs)?,
            differ: Differ::new().verifier(self.verifier.clone()).fold(fold),
            runner: self,
        })
    }

    /// Reviews an upgrade, and writes the review to `out`.
    pub fn review(
        mut self,
        review: &ReviewOptions,
        options: &CompareOptions,
        out: &mut dyn Write,
    ) -> Result<Review, Error> {
        // A side from git has temporary files, which an interruption must not leave behind.
        self.verifier = self.verifier.cancellation(self.frontend.cancellation());
        let exit_guard = self.frontend.delay_exit();
        let (old, new) = (review.old.as_deref(), review.new.as_deref());
        let sides = review_side::read(
            old,
            new,
            review.base.as_deref(),
            &self.limits,
            &*self.frontend,
        )?;

        // A damaged file of accepted alerts is reported before any download.
        let mut accepted = AcceptedFiles::read(&sides, review, &self.limits)?;

        let is_html = options.format == Format::Html;
        let differ = Differ::new()
            .verifier(self.verifier.clone())
            .fold(is_html || options.format == Format::Json || options.full_result)
            .hunks(is_html && !options.summary);
        let mut reviewer = Reviewer::new()
            .differ(differ)
            .choice(self.fetch_settings.choice.clone());
        if review.no_code {
            reviewer = reviewer.no_code();
        }
        for folder in &review.code {
            reviewer = reviewer.code(folder);
        }
        if sides.old.packages.lock().is_some() || sides.new.packages.lock().is_some() {
            sides.old.add_project_to(&mut self.fetch_settings);
            reviewer = reviewer.provider(self.start_fetcher(&[])?);
        }
        let result = reviewer.review(&sides.old.packages, &sides.new.packages);
        self.frontend.end_progress();
        drop(sides);
        drop(exit_guard);
        self.report_fetches();

        let mut result = result?;
        if let Some(path) = &accepted.path_to_write {
            accepted.new = Some(accepting::accept(&result, review, path, &*self.frontend)?);
        }
        if let Some(new) = &accepted.new {
            result.apply(new, accepted.base.as_ref());
        }
        result.set_command(
            accepting::command(review, &self.fetch_settings.choice) + &accepted.missing_option,
        );
        let view = &options.view.summary(options.summary).gate(&options.gate);
        match options.format {
            Format::Markdown => render::review_markdown(out, &result, view)?,
            Format::Html => render::review_html(out, &result, view)?,
            Format::Json => render::review_json(out, &result)?,
            Format::Github => {
                let mut annotations = Annotations::new().relative_to(repository_root());
                annotations.add_review(&result, &options.gate, view);
                annotations.write(out)?;
                render::review_verdict(out, &result, view)?;
            }
            Format::Sarif => {
                let mut sarif = Sarif::new().relative_to(repository_root());
                sarif.add_review(&result, &options.gate, view);
                sarif.write(out)?;
            }
            _ => render::review_text(out, &result, view)?,
        }
        Ok(result)
    }
}

/// Two wheels that are ready to be compared.
pub struct Diff {
    wheels: Sides<Wheel>,
    differ: Differ,
    runner: Runner,
}

/// The comparison that [`Diff::write`] has written.
pub enum Written<'a> {
    Whole(Box<Delta>),
    /// A listing or a patch. These are written file by file, so no limit on the size of a diff cuts them short.
    Streamed(Box<DeltaStream<'a>>),
}

impl Diff {
    /// Compares the wheels, and writes the comparison to `out`.
    pub fn write(
        &self,
        options: &CompareOptions,
        out: &mut dyn Write,
    ) -> Result<Written<'_>, Error> {
        let write_delta = match options.format {
            Format::Text => render::delta_text,
            Format::Markdown => render::delta_markdown,
            Format::Html => render::delta_html,
            Format::Json => |out: &mut dyn Write, delta: &Delta, _: &render::Options| {
                render::delta_json(out, delta)
            },
            Format::Listing | Format::Patch => return self.stream(options, out),
            Format::Github | Format::Sarif => {
                return Err(Error::Usage("this format is only for a review".into()));
            }
        };
        let delta = self.delta(!options.summary && options.format != Format::Json)?;
        self.runner.frontend.end_progress();
        write_delta(out, &delta, &options.view.summary(options.summary))?;
        Ok(Written::Whole(Box::new(delta)))
    }

    /// Computes the full `Delta`, which a streamed listing or patch does not provide.
    pub fn delta(&self, hunks: bool) -> truewheel::Result<Delta> {
        self.differ
            .clone()
            .hunks(hunks)
            .diff(&self.wheels.old, &self.wheels.new)
    }

    fn stream(&self, options: &CompareOptions, out: &mut dyn Write) -> Result<Written<'_>, Error> {
        let mut stream = self.differ.stream(&self.wheels.old, &self.wheels.new)?;
        // Listings and patches show no code analysis, so Python is parsed only if the gate needs it.
        if options.gate.needs_code() && !options.full_result {
            stream = stream.with_code()?;
        }
        let frontend = &self.runner.frontend;
        frontend.end_progress();
        if options.format == Format::Patch {
            let left_out = render::stream_patch(out, &stream, &options.view)?;
            out.flush()?;
            for file in &left_out {
                frontend.notify(Notice::LeftOutOfPatch, &why_left_out(file));
            }
        } else {
            render::stream_listing(out, &stream, &options.view)?;
        }
        Ok(Written::Streamed(Box::new(stream)))
    }
}

/// Ignores pyproject.toml for an upload. Without a path there is no telling whether that file came with the
/// upload, and a server's working directory must not relax its rules.
fn for_upload(rules: RuleOptions) -> RuleOptions {
    RuleOptions {
        no_config: true,
        ..rules
    }
}

fn paths_among(arguments: &[Argument]) -> Vec<&Path> {
    arguments.iter().filter_map(Argument::path).collect()
}

fn find_interpreter(name: &Path) -> truewheel::Result<PathBuf> {
    let message = "there is no such program; `--bytecode` takes a Python interpreter";
    which::which(name)
        .map_err(|_| truewheel::Error::of_provider(ErrorKind::Interpreter, name.display(), message))
}

fn why_left_out(file: &FileDelta) -> String {
    let reason = match file.comparison() {
        Comparison::Binary => "binary",
        Comparison::TooLarge => "exceeds --max-text-size",
        Comparison::Unreadable => "cannot be read",
        _ => "git refuses the path",
    };
    format!("{} ({}; {reason})", file.path(), file.change())
}
