/** One of a key's sessions, which never touch each other. They form a treap, ordered by time. */
export interface SessionNode<Self> {
  start: number;
  end: number;
  readonly rank: number;
  earlier: Self | undefined;
  later: Self | undefined;
}

type Tree<Node> = Node | undefined;

/** The earliest session that ends at or after `time`. */
export function firstReaching<Node extends SessionNode<Node>>(
  root: Tree<Node>,
  time: number,
): Tree<Node> {
  let found: Tree<Node>;
  for (let node = root; node !== undefined;) {
    if (node.end >= time) found = node;
    node = node.end >= time ? node.earlier : node.later;
  }
  return found;
}

/** Returns the new root. */
export function insert<Node extends SessionNode<Node>>(root: Tree<Node>, node: Node): Node {
  if (root === undefined) return node;
  if (node.start < root.start) {
    const child = (root.earlier = insert(root.earlier, node));
    if (child.rank <= root.rank) return root;
    root.earlier = child.later;
    child.later = root;
    return child;
  }
  const child = (root.later = insert(root.later, node));
  if (child.rank <= root.rank) return root;
  root.later = child.earlier;
  child.earlier = root;
  return child;
}

/** Returns the new root. */
export function remove<Node extends SessionNode<Node>>(root: Node, node: Node): Tree<Node> {
  if (root === node) {
    const rest = link(node.earlier, node.later);
    node.earlier = node.later = undefined;
    return rest;
  }
  if (node.start < root.start) root.earlier = remove(root.earlier!, node);
  else root.later = remove(root.later!, node);
  return root;
}

function link<Node extends SessionNode<Node>>(earlier: Tree<Node>, later: Tree<Node>): Tree<Node> {
  if (earlier === undefined || later === undefined) return earlier ?? later;
  if (earlier.rank > later.rank) {
    earlier.later = link(earlier.later, later);
    return earlier;
  }
  later.earlier = link(earlier, later.earlier);
  return later;
}

export function visit<Node extends SessionNode<Node>>(
  root: Tree<Node>,
  see: (node: Node) => void,
): void {
  if (root === undefined) return;
  visit(root.earlier, see);
  see(root);
  visit(root.later, see);
}
