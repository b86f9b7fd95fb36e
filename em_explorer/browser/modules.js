// Even for a module that is loaded, `import()` waits its turn behind Streamlit's rendering. A kept promise does not.
const modules = new Map();

export function moduleAt(path) {
  if (!modules.has(path)) modules.set(path, import(`./${path}`));
  return modules.get(path);
}
