"""Use a saved model on another file: the form, and the library calls behind it."""

from functools import cached_property

from tocluster._core.options import Option, declared
from tocluster._core.result import Result
from tocluster.analysis.replicate import replicate
from tocluster.pipeline.model import Model, load_model
from tocluster.reporting.recipes import Code, call, script
from tocluster.table.options import ColumnOptions
from tocluster.web.jobs import Request
from tocluster.web.journey import READING, SEED, Journey, by_name
from tocluster.web.memory import Upload
from tocluster.web.recipes import Recipe, command_line

TASK = Option(
    "task",
    "What do you want to know?",
    value="predict",
    choices={
        "predict": "Which cluster is each new row in?",
        "replicate": "Do the same clusters turn up in these data?",
    },
)


class Apply(Journey):
    name, title = "apply", "Use a model"
    question = TASK
    # The model says what the columns are, so there is no table of them.
    reading = READING + by_name(declared(ColumnOptions), "subject")

    @property
    def button(self) -> str:
        return "Assign the rows" if self.form[TASK] == "predict" else "Test the replication"

    @property
    def main(self) -> tuple[Option, ...]:
        return ()

    @property
    def more(self) -> tuple[Option, ...]:
        return () if self.form[TASK] == "predict" else (SEED,)

    @cached_property
    def saved(self) -> Upload:
        return self.needed("model", "a saved model")

    @cached_property
    def model(self) -> Model:
        return load_model(self.saved.open())

    def request(self) -> Request:
        model, upload, task = self.model, self.upload, self.form[TASK]
        options, seed = self.form.keywords(self.reading), self.form.keywords(self.more)

        def work(_: object) -> Result:
            if task == "predict":
                return model.assign(upload.open(), **options)
            return replicate(model, upload.open(), **options, **seed)

        result = call("replicate", Code("model"), upload.name, **options, **seed)
        if task == "predict":
            result = Code("model" + call("assign", upload.name, **options).removeprefix("tc"))
        recipe = Recipe(
            command_line(task, options | seed, self.saved.name, upload.name),
            script(result, model=call("load_model", self.saved.name)),
        )
        return Request(recipe, (self.saved.key, upload.key), work)
