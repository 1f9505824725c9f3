"""Both dashboards, as `workbench dashboard` serves them."""

import secrets
from contextlib import ExitStack

import numpy as np
import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect

import workbench as wb
from tests.browser.conftest import serve, until, visitor
from tests.browser.dashboards import kernels_of, own_table, visiting

# A kernel answers in order, so by its reply to the second request it would have run the first.
REPLIES_TO_CODE = """([url, code]) => new Promise((resolve) => {
    const socket = new WebSocket(url.split("?")[0] + "?session_id=test"), replies = [];
    const send = (msg_type, content) => socket.send(JSON.stringify({
        header: { msg_id: msg_type, msg_type, session: "test", username: "", version: "5.3" },
        parent_header: {}, metadata: {}, channel: "shell", content,
    }));
    socket.onopen = () => {
        send("execute_request", { code, silent: false });
        send("comm_info_request", {});
    };
    socket.onmessage = ({ data }) => {
        const { channel, header } = JSON.parse(data);
        if (channel === "shell") replies.push(header.msg_type);
        if (header.msg_type === "comm_info_reply") resolve(replies);
    };
})"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dashboard")
    (folder / "shared").mkdir()
    wb.datasets.penguins().write(folder / "shared" / "our birds.csv")
    (folder / "private.csv").write_text("secret\n1\n")
    (folder / "shared" / "link.csv").symlink_to(folder / "private.csv")
    return folder


@pytest.fixture(scope="module")
def address(folder):
    with serve(folder, "workbench", "dashboard", "shared", "--max-upload=40") as address:
        yield address


def test_a_model_is_trained_downloaded_and_used_on_rows_that_drifted(page, address, tmp_path):
    penguins = wb.datasets.penguins()
    run = wb.train(penguins, "sex")
    with visiting(page, address) as visit:
        files = page.get_by_role("region", name="Shared folder")
        expect(files).to_contain_text("our birds.csv")
        expect(files).not_to_contain_text("link.csv")
        files.get_by_role("button", name="our birds.csv").click()
        expect(page.get_by_text("344 rows and 8 columns")).to_be_visible()
        visit.aim("sex")
        visit.press("Train the model")
        accuracy = page.get_by_role("region", name="How often it is right")
        expect(accuracy.locator("strong")).to_have_text(f"{run.metrics['accuracy']:.1%}")
        assert b"Scores on 67 held-out rows" in visit.download("report")
        model = visit.download("model")

    heavier = penguins.assign(body_mass_g=penguins["body_mass_g"] + 900).drop("sex")
    with visiting(page, f"{address}/score") as visit:
        visit.upload("sex.wb", model[:-9])
        expect(visit.alert).to_contain_text("sex.wb")
        visit.upload("sex.wb", model)
        expect(page.get_by_role("region", name="The model")).to_contain_text("sex")
        visit.upload("next year.csv", heavier.to_pandas())
        visit.press("Predict")
        changes = page.get_by_role("list", name="What has changed").get_by_role("listitem")
        expect(changes).to_contain_text(["body_mass_g"])
        expect(changes).to_have_count(1)
        assert list(visit.predictions().predicted) == list(run.model.predict(heavier))


def test_five_visitors_at_once_each_get_their_own_result(browser, address):
    tables = [own_table(number) for number in range(5)]
    with ExitStack() as open_pages:
        pages = [open_pages.enter_context(visitor(browser)) for _ in tables]
        visits = [open_pages.enter_context(visiting(page, address)) for page in pages]
        for visit, table in zip(visits, tables, strict=True):
            visit.upload("table.csv", table)
        for visit, table in zip(visits, tables, strict=True):
            visit.aim(table.columns[1])
        for visit in visits:
            visit.press("Train the model")
        for visit, table in zip(visits, tables, strict=True):
            expect(visit.heading).to_contain_text(f'"{table.columns[1]}" better than guessing')
            rows, expected = visit.predictions(), wb.train(table, table.columns[1]).predictions
            np.testing.assert_allclose(rows["P(yes)"], expected["P(yes)"], rtol=1e-6)


def test_bad_uploads_are_explained_and_a_large_one_then_arrives_whole(page, address):
    with visiting(page, address) as visit:
        visit.upload("huge.csv", bytes(41_000_000))
        expect(visit.alert).to_contain_text("40 MB")
        visit.upload("cut.parquet", own_table(0).to_parquet()[:-30])
        expect(visit.heading).to_have_text("This file could not be read")
        expect(visit.alert).to_contain_text("cut.parquet")
        visit.press("Choose another file")

        # Twice the largest message that the connection carries.
        visit.upload("long.csv", pd.DataFrame({"n": range(3_000_000), "code": "0"}))
        expect(page.get_by_text("3,000,000 rows and 2 columns")).to_be_visible()
        page.get_by_label("Kind of code").select_option(label="Text")
        expect(page.locator('th[data-type="text"]')).to_have_count(1)


def test_leaving_ends_the_training(page, tmp_path):
    with serve(tmp_path, "workbench", "dashboard") as address:
        with visiting(page, address) as visit:
            page.get_by_role("button", name="Flights").click()
            visit.aim("dest")
            visit.press("Train the model")
            expect(visit.heading).to_have_text("The model is learning")
            assert len(kernels_of(str(tmp_path))) == 1
        until(lambda: not kernels_of(str(tmp_path)))


def test_a_visitor_reaches_no_file_and_no_kernel_but_their_own(browser, page, address):
    with page.expect_websocket() as connection, visiting(page, address) as visit:
        expect(visit.heading).to_have_text("Start with a table")
        kernel = connection.value.url.split("/")[-2]
        assert page.request.get(f"{address}/api/kernels/{kernel}").status == 200
        with visitor(browser) as other:
            assert other.request.get(f"{address}/api/kernels/{kernel}").status == 403
            assert other.request.post(f"{address}/voila/api/shutdown/{kernel}").status == 403
        for path in ("api/kernels", "api/contents", "files/our birds.csv", "voila/files/link.csv"):
            assert page.request.get(f"{address}/{path}").status == 404


def test_a_visitors_kernel_runs_no_code_for_them(page, address, tmp_path):
    with page.expect_websocket() as connection, visiting(page, address) as visit:
        expect(visit.heading).to_have_text("Start with a table")
        code = f"open({str(tmp_path / 'ran')!r}, 'w')"
        assert page.evaluate(REPLIES_TO_CODE, [connection.value.url, code]) == ["comm_info_reply"]
    assert not (tmp_path / "ran").exists()


def test_any_other_address_needs_the_token_that_is_printed(page, tmp_path):
    with serve(tmp_path, "workbench", "dashboard", "--ip=127.0.0.2", host="127.0.0.2") as address:
        printed = until(lambda: (tmp_path / "server.log").read_text().split()[3:4])[0]
        assert printed.startswith(f"{address}/?token=")
        for refused in (address, f"{address}/score", f"{address}/?token=guess"):
            assert page.request.get(refused).status == 401
        assert page.request.get(address, headers={"Authorization": "token guess"}).status == 401
        assert not kernels_of(str(tmp_path))
        assert page.request.get(printed).status == 200


def test_being_told_to_stop_again_does_not_cut_the_stopping_short(page, tmp_path):
    with serve(tmp_path, "workbench", "dashboard") as address:
        assert page.request.get(address).status == 200
        (kernel,) = kernels_of(str(tmp_path))
        server = kernel.parent()

        def ends_when_told():
            server.terminate()
            return server.status() == psutil.STATUS_ZOMBIE

        until(ends_when_told, pause=0.002)
        assert not kernel.is_running()
    assert "Traceback" not in (tmp_path / "server.log").read_text()


def test_a_jupyter_server_offers_it_under_its_own_path_and_login(page, tmp_path):
    token = secrets.token_hex(16)
    options = ["--allow-root", "--ServerApp.base_url=/user/a", f"--IdentityProvider.token={token}"]
    with serve(tmp_path, "jupyter_server", "--ip=127.0.0.1", *options) as address:
        assert page.request.get(f"{address}/user/a/workbench/", max_redirects=0).status == 302
        with visiting(page, f"{address}/user/a/workbench/?token={token}") as visit:
            visit.upload("table.csv", own_table(1))
            expect(page.get_by_text("410 rows and 2 columns")).to_be_visible()
