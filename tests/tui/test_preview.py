from studykit.content.library import Library
from studykit.tui.preview import PreviewApp
from tests.tui.conftest import User
from tests.tui.decks import BOTTLES


async def test_preview_redraws_follows_saves_and_reports_faults(tmp_path, worker, home):
    file = tmp_path / "draft.md"
    file.write_text(BOTTLES, encoding="utf-8")
    app = PreviewApp(file, Library(None).select([str(file)]), worker)
    async with app.run_test(size=(100, 50)) as pilot:
        user = User(pilot)
        await user.sees("Bottle filling", "Start with the mean.", "That is the shortfall.")
        first = app.screen.variant.stem
        await user.press("r")
        await user.sees("A machine should")
        assert app.screen.variant.stem != first

        await user.press("t")
        await user.sees("Type a number")
        await user.answer(user.key.text)
        await user.sees("✓ Correct")

        file.write_text(BOTTLES + "\n## Added\nQ: Is $\\nosuch$ new?\nA: Yes.\n", encoding="utf-8")
        await user.sees("2 of 2", "Added", "✗")
        file.write_text(BOTTLES.replace("mean(x) - 490", "maen(x) - 490"), encoding="utf-8")
        await user.sees("Line 12", "maen")
        file.unlink()
        await user.sees("draft.md:1:")
    assert not home.exists()
