// Arranges a card's files as a tree. The diff lists them in the same order.

type HasPath = { path: string };
type Folder<F> = { folders: Map<string, Folder<F>>; files: F[] };

export type TreeNode<F> = { name: string; depth: number; path: string; file: F | null };

/**
 * Returns the tree's visible rows, from the top. Folders come before files, and a folder that holds only
 * another folder shares its row.
 */
export function flattenTree<F extends HasPath>(
  files: F[],
  closed: ReadonlySet<string> = new Set(),
): TreeNode<F>[] {
  const root: Folder<F> = { folders: new Map(), files: [] };
  for (const file of files) {
    let folder = root;
    for (const name of file.path.split("/").slice(0, -1)) {
      const subfolder = folder.folders.get(name) ?? { folders: new Map<string, Folder<F>>(), files: [] };
      folder.folders.set(name, subfolder);
      folder = subfolder;
    }
    folder.files.push(file);
  }

  const nodes: TreeNode<F>[] = [];
  const visit = (folder: Folder<F>, parentPath: string, nameStart: number, depth: number) => {
    for (const [name, subfolder] of folder.folders) {
      const path = `${parentPath}${name}/`;
      if (subfolder.folders.size === 1 && !subfolder.files.length) {
        visit(subfolder, path, nameStart, depth);
        continue;
      }
      nodes.push({ name: path.slice(nameStart, -1), depth, path, file: null });
      if (!closed.has(path)) visit(subfolder, path, path.length, depth + 1);
    }
    for (const file of folder.files) {
      nodes.push({ name: file.path.slice(nameStart), depth, path: file.path, file });
    }
  };
  visit(root, "", 0, 0);
  return nodes;
}

export const inTreeOrder = <F extends HasPath>(files: F[]): F[] =>
  flattenTree(files).flatMap(({ file }) => file ?? []);

/** Returns the visible rows of a list in which files, already in order, stand under the headings of their groups. */
export function flattenGroups<F extends HasPath & { group: string }>(
  files: F[],
  closed: ReadonlySet<string>,
): TreeNode<F>[] {
  const hasGroups = files[0]?.group !== files.at(-1)?.group;
  const nodes: TreeNode<F>[] = [];
  files.forEach((file, index) => {
    // No file's path starts with a slash.
    const path = `/${file.group}`;
    if (hasGroups && files[index - 1]?.group !== file.group) {
      nodes.push({ name: file.group, depth: 0, path, file: null });
    }
    if (!closed.has(path)) {
      nodes.push({ name: file.path.slice(file.path.lastIndexOf("/") + 1), depth: 0, path: file.path, file });
    }
  });
  return nodes;
}
