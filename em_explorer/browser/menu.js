// On a phone the pages are listed in a drawer, which Streamlit leaves open over the page that was chosen.

function closeDrawer({ target }) {
  if (target.closest?.('[data-testid="stSidebarNavLink"]'))
    document.querySelector('[data-testid="stSidebarCollapseButton"] button')?.click();
}

export default function () {
  document.addEventListener("click", (globalThis.emCloseDrawer ??= closeDrawer));
}
