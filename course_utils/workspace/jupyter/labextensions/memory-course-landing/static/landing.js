// Scroll to the cell that the page's address names. JupyterLab follows "#cell-id=" in a link, but
// on a new page it looks before the notebook has opened.

(() => {
  const { hash, pathname } = location;

  function activate({ shell, restored }) {
    if (!hash.startsWith("#cell-id=")) return;
    function scroll() {
      const tab = shell.currentWidget;
      if (!decodeURIComponent(pathname).endsWith(`/tree/${tab?.context?.path}`)) return;
      shell.currentChanged.disconnect(scroll);
      tab.revealed.then(() => tab.setFragment(hash));
    }
    restored.then(() => {
      shell.currentChanged.connect(scroll);
      scroll();
    });
  }

  // The shape in which JupyterLab loads an extension. This one imports nothing, so needs no build.
  const plugin = { id: "memory-course-landing:plugin", autoStart: true, activate };
  (window._JUPYTERLAB ??= {})["memory-course-landing"] = {
    init() {},
    get: async () => () => ({ __esModule: true, default: plugin }),
  };
})();
