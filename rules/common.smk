# The files of an analysis, as input functions.


def analysis_of(wildcards):
    named = ANALYSES.get(wildcards.get("analysis")) or PAPERS.get(wildcards.get("paper"))
    return named or STUDIES.get(wildcards.get("study")) or COMPARISON


def rule_suffix(analysis):
    return "_".join(Path(analysis.folder).parts)


def of_each_dataset(pattern):
    return lambda wildcards: expand(pattern, dataset=analysis_of(wildcards).datasets)


def image_tables(wildcards):
    """A study's images are listed before its patients are found."""
    return cohort_tables(wildcards, "images.csv")


def cohort_tables(wildcards, name="cohort.csv"):
    of_study = [f"work/{analysis_of(wildcards).folder}/{name}"]
    added = [f"work/studies/{each.name}/cohort.csv" for each in added_to(analysis_of(wildcards))]
    return of_each_dataset("work/datasets/{dataset}/cohort.csv")(wildcards) + added or of_study


def added_to(analysis):
    return COMPARISON.added if analysis is COMPARISON else ()


def weights(wildcards):
    methods = {each.source.method.name for each in analysis_of(wildcards).outline().extractions}
    return expand("work/weights/{method}.json", method=sorted(name for name in methods if find(name).weights))


@cache
def feature_folders(analysis):
    return sorted({each.folder for each in analysis.outline().extractions})


@cache
def prediction_folders(analysis):
    return sorted({each.folder for each in analysis.outline().experiments})


def feature_shards(wildcards, methods=()):
    analysis = analysis_of(wildcards)
    return parts(f"work/{analysis.folder}/features", methods or feature_folders(analysis), sizes(analysis).shards)


def prediction_blocks(wildcards):
    analysis = analysis_of(wildcards)
    return parts(f"work/{analysis.folder}/predictions", prediction_folders(analysis), sizes(analysis).blocks)


def parts(stage, folders, count):
    return [f"{stage}/{folder}/{part}of{count}.npz" for folder in folders for part in range(1, count + 1)]


def timings(wildcards):
    analysis = analysis_of(wildcards)
    return [f"work/{analysis.folder}/timings.csv"] if analysis.outline().timed else []


def exhibit_files(analysis, kind, suffix):
    return [f"results/papers/{{paper}}/{name}.{suffix}" for name in analysis.exhibits if name.startswith(kind)]


def shown_exhibits(wildcards):
    analysis = PAPERS[wildcards.paper]
    return expand(exhibit_files(analysis, "table", "csv") + exhibit_files(analysis, "figure", "png"), **wildcards)


def reported(files):
    return [report(file, category="{paper}", labels={"result": Path(file).stem}) for file in files]


# The sizes of jobs. They are known before any image is read, so a dry run shows every job.


@cache
def listing(study):
    return list_samples(study.images, **study.listing_options)


def dataset_folder(name):
    return Path(config["data_dir"], name).expanduser().absolute()


def expected_images(name):
    folder = dataset_folder(name)
    if name in config["skip"] or (config["offline"] and not folder.exists()):
        return 0
    sheet = folder / "samples.csv"
    return len(list_samples(sheet).samples) if sheet.is_file() else dataset(name).images


@cache
def sizes(analysis):
    if analysis.datasets:
        counts = list(map(expected_images, analysis.datasets))
        counts += [len(listing(study).samples) for study in added_to(analysis)]
    else:
        study = analysis.study
        counts = [phantoms.PATIENTS * phantoms.VIEWS if study.synthetic else len(listing(study).samples)]
    return sizing.size_up(analysis, counts, config["images_per_job"], config["folds_per_job"])


def by_size(amount):
    """A resource that grows with the analysis, and with each retry."""
    return lambda wildcards, attempt: ceil(attempt * amount(sizes(analysis_of(wildcards))))


def by_image_size(amount):
    """The same, and with the largest image."""
    return lambda wildcards, input, attempt: ceil(
        attempt * amount(sizes(analysis_of(wildcards)), sizing.largest_megapixels(input.cohorts))
    )


# What keys cover beyond a script's imports and its params: files, and code that is imported by name.


def listed_files(wildcards):
    study = STUDIES[wildcards.study].study
    return Path.cwd() if study.synthetic else listing_digest(listing(study))


def dataset_code(wildcards):
    return code_digest(f"subband.datasets.{wildcards.dataset}")


def preparation_code(wildcards):
    cleanups = [each.cleanup.partition(":")[0] for each in dataset(wildcards.dataset).cohorts.values()]
    return dataset_code(wildcards), code_digest(*filter(None, cleanups))


def feature_code(wildcards):
    return [code_of(each.source) for each in analysis_of(wildcards).outline().extractions]


def exhibit_code(wildcards):
    return code_digest(PAPERS[wildcards.paper].exhibits_module)


def dataset_changed(wildcards):
    FETCHED.add(status := f"work/datasets/{wildcards.dataset}/status.json")
    folder, is_wanted = dataset_folder(wildcards.dataset), wildcards.dataset not in config["skip"]
    return key.rerun_if(
        lambda: is_wanted and fetching.is_worth_another_try(status, fetching.dataset_state(folder), config["offline"])
    )


def weights_changed(wildcards):
    status, method = f"work/weights/{wildcards.method}.json", configured(wildcards.method, config)
    return key.rerun_if(
        lambda: fetching.is_worth_another_try(status, fetching.weights_state(method), config["offline"])
    )


# The report.


def asked_sections(wildcards):
    """Of the analyses that the command line names; of all, unless it names only analyses."""
    targets = set(workflow.dag_settings.targets)
    names = {analysis.name: [analysis] for analysis in [*PUBLIC, STUDIES["demo"]]}
    names["studies"] = [STUDIES[name] for name in config["studies"]]
    named = [analysis for target in targets for analysis in names.get(target, ())]
    everything = "all" in targets or not targets & set(names)
    return [f"work/{folder}/report_section.json" for folder, each in ANALYSES.items() if everything or each in named]


def covered_sections(wildcards):
    """Also those that an earlier run made with the same settings, so that `demo` does not undo `all`."""
    asked, files = asked_sections(wildcards), {
        f"work/{name}/report_section.json": each for name, each in ANALYSES.items()
    }
    return {file: depends_on(each) for file, each in files.items() if file in asked or has_our_settings(Path(file))}


def depends_on(analysis):
    """A digest of all that shapes a section but its public data, and the folders of that."""
    wanted = [name for name in analysis.datasets if name not in config["skip"]]
    try:
        images = "" if analysis.datasets or analysis.study.synthetic else listing_digest(listing(analysis.study))
    except InputError as error:
        images = str(error)
    code = code_digest(*sorted(PACKAGE.rglob("*.py")), *TEMPLATES, *sorted(TABLES.rglob("*.csv")))
    return digest(analysis, code, images), [dataset_folder(name) for name in wanted]


def has_our_settings(section):
    return section.exists() and json.loads(section.read_bytes())["settings"] == vars(SETTINGS)


def last_words():
    page = Path("results/report.html")
    if page.exists():
        yield f"The report is {page.absolute()}"
    for missing in fetching.unavailable(*(status for status in sorted(FETCHED) if Path(status).exists())):
        if missing.name not in config["skip"]:
            yield missing.advice
