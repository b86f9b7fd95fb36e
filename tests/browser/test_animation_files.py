"""What a player's Save button gives, opened as its recipient would."""

import base64
import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import em_core as em
import em_explorer
from benchmarks.driver import LAPTOP, Player
from em_core.data import sample
from em_explorer.pictures.document import Document

NAMES = ['</script><img src="/leak.png" onerror="throw 1">', "<!--<script> $x$ <b>y</b> &amp;"]
WATCH_VIDEO = """async (address) => {
  const video = Object.assign(document.createElement("video"), { src: address, muted: true });
  const frameAfter = async (event) => {
    await new Promise((resolve, reject) => Object.assign(video, { [event]: resolve, onerror: reject }));
    const size = { width: video.videoWidth, height: video.videoHeight };
    const canvas = Object.assign(document.createElement("canvas"), size);
    canvas.getContext("2d").drawImage(video, 0, 0);
    return canvas.toDataURL().split(",")[1];
  };
  await frameAfter("onloadeddata");
  video.currentTime = 0.1;
  const first = await frameAfter("onseeked");
  video.currentTime = 1e6;
  return [first, await frameAfter("onseeked")];
}"""


@pytest.fixture
def open_file(browser, tmp_path):
    """Open HTML from disk with the network off. A script error, or a request for anything else, fails the test."""
    context, faults = browser.new_context(offline=True, viewport=LAPTOP), []

    def opened(made):
        (made.save_as if hasattr(made, "save_as") else made.save)(path := tmp_path / "animation.html")
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        own = (path.as_uri(), "data:", "blob:")
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        page.goto(path.as_uri())
        return page

    yield opened
    context.close()
    assert not faults


def small(image):
    return np.asarray(Image.open(image).convert("RGB").resize((160, 90)), float)


@pytest.mark.parametrize(
    ("path", "key"),
    [
        ('/starts?sample=galaxies&k=3&lanes=[["kmeans",0],["random_points",1]]&v=1', "race"),
        ('/starts?sample=faithful&k=2&view=map&base=["random_points",1]&swept=0&v=1', "map"),
    ],
    ids=["race", "map"],
)
def test_a_web_page_plays_the_same_run_without_the_server(visit, open_file, path, key):
    live = Player(visit(path, reduced_motion="reduce"), key)
    live.finish()
    saved = Player(open_file(live.save("Web page")), key)
    expect(saved.root).not_to_have_attribute("data-iteration", "0")
    saved.finish()
    for part in (".em-count", ".em-readout", ".em-verdict", ".em-basin"):
        expect(saved.root.locator(part)).to_have_text(live.root.locator(part).all_text_contents())
    expect(saved.page.get_by_text("This file holds the points drawn")).to_be_visible()
    expect(saved.root.locator(".em-handles:not([inert])")).to_have_count(0)


@pytest.mark.parametrize("model", [em.Mixture(2), em.HiddenMarkov(2)], ids=["mixture", "chain"])
def test_names_like_markup_stay_text_in_a_file_and_in_a_notebooks_frame(open_file, model):
    data = sample("faithful").data.set_axis(NAMES, axis=1)
    result = em.run(model, data, "random_points")
    animation = em_explorer.play(result, data)
    for page in open_file(animation), open_file(Document(animation._repr_html_())).frames[1]:
        player = Player(page, "run")
        player.finish()
        expect(player.panel("scatter").locator(".xtitle, .ytitle")).to_have_text(NAMES)
        expect(player.panel("curve")).to_contain_text(f"L = −{-result.log_likelihood:.3f}")
        expect(page.locator("img")).to_have_count(0)


def test_a_video_runs_from_the_start_to_the_end_and_can_be_cancelled(visit):
    page = visit("/?sample=faithful&k=2&start=random_points&v=1", viewport={"width": 1000, "height": 500})
    player, downloads = Player(page), []
    player.finish()
    ends = [small(player.save("Picture").path())]
    player.rewind()
    ends.insert(0, small(player.save("Picture").path()))

    page.on("download", lambda download: downloads.append(download))
    player.press("Save")
    page.get_by_role("button", name="Video").click()
    expect(page.get_by_role("progressbar", name="Recording")).to_be_visible()
    player.press("Cancel")
    player.rests_at(0)

    player.root.get_by_label("Speed").select_option("4×")
    video = player.save("Video")
    assert downloads == [video]
    kind, content = video.suggested_filename.rpartition(".")[2], base64.b64encode(video.path().read_bytes()).decode()
    frames = [
        small(io.BytesIO(base64.b64decode(frame)))
        for frame in page.evaluate(WATCH_VIDEO, f"data:video/{kind};base64,{content}")
    ]
    differences = np.array([[np.abs(frame - end).mean() for end in ends] for frame in frames])
    assert differences.diagonal().max() < differences[::-1].diagonal().min() / 2
