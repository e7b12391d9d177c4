"""An index's upload route, which stores only wheels that pass. It takes the form that `twine upload` sends.

flask --app upload_gate run
"""

import os
import shutil
import tempfile
from pathlib import Path

import truewheel
from flask import Flask, request
from flask.typing import ResponseReturnValue

app = Flask(__name__)
app.config.update(MAX_CONTENT_LENGTH=100 << 20, WHEELS="wheels")


@app.post("/")
def upload() -> ResponseReturnValue:
    file = request.files["content"]
    name = file.filename or ""
    try:
        report = truewheel.verify(file.stream, name=name, strict=True, max_total_size=1 << 30)
    except truewheel.Error as error:
        return {"error": str(error)}, 400
    if not report.passed:
        return report.to_dict(), 400

    # The name of a wheel that passes has no folder in it. A link makes it appear whole, and replaces nothing.
    folder = Path(app.config["WHEELS"])
    folder.mkdir(exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=folder) as copy:
        shutil.copyfileobj(file.stream, copy)
        copy.flush()
        try:
            os.link(copy.name, folder / name)
        except FileExistsError:
            return {"error": "that file exists already"}, 409
    return report.to_dict(), 201
