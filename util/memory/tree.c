// SPDX-License-Identifier: GPL-2.0
#include "util/memory/tree.h"

#include <inttypes.h>
#include <linux/kernel.h>
#include <string.h>

#include "util/memory/sizes.h"

#define NO_PARENT ((u32)-1)
#define ANY_PROCESS 0

struct builder {
	struct memory_tree *tree;
	const struct global_dump *dump;
	struct notes *notes;
	struct intern guids; /* of a process dump, or of any, and a guid; to the node */
	ARRAY(char) key;
};

static struct tree_node *memory_tree__node(const struct memory_tree *tree, u32 id)
{
	return intern__value(&tree->nodes, id);
}

#define memory_tree__for_each(node, tree)                               \
	for (struct tree_node *node = memory_tree__node(tree, 0); node; \
	     node = node->id + 1 < intern__nr(&(tree)->nodes) ?         \
			    memory_tree__node(tree, node->id + 1) :     \
			    NULL)

/* A node's key is its parent's id and its own name. Returns the key's size, or -ENOMEM. */
static ssize_t builder__key(struct builder *b, u32 parent, const char *name, size_t len)
{
	if (array__reserve(&b->key, sizeof(parent) + len))
		return -ENOMEM;
	memcpy(mempcpy(b->key.items, &parent, sizeof(parent)), name, len);
	return sizeof(parent) + len;
}

static struct tree_node *builder__child(struct builder *b, struct tree_node *parent,
					const char *name, size_t len)
{
	struct intern *nodes = &b->tree->nodes;
	ssize_t size = builder__key(b, parent ? parent->id : NO_PARENT, name, len);
	s64 id = size < 0 ? size : intern__add(nodes, b->key.items, size, NULL);
	struct tree_node *node;

	if (id < 0)
		return NULL;
	node = memory_tree__node(b->tree, id);
	node->id = id;
	node->name = (const char *)intern__key(nodes, id) + sizeof(parent->id);
	node->parent = parent;
	node->depth = parent ? parent->depth + 1 : 0;
	return node;
}

/* The node at @path below @node, which is made if need be, or NULL. */
static struct tree_node *builder__path(struct builder *b, struct tree_node *node, const char *path)
{
	for (;;) {
		size_t len = node->depth < MEMORY_TREE_DEPTH_MAX ? strcspn(path, "/") :
								   strlen(path);

		node = builder__child(b, node, path, len);
		if (!node || !path[len])
			return node;
		path += len + 1;
	}
}

static struct tree_node *builder__find_child(struct builder *b, const struct tree_node *parent,
					     const char *name)
{
	ssize_t size = builder__key(b, parent->id, name, strlen(name));
	s64 id = size < 0 ? size : intern__find(&b->tree->nodes, b->key.items, size);

	return id < 0 ? NULL : memory_tree__node(b->tree, id);
}

static int builder__add_roots(struct builder *b)
{
	for (size_t i = 0; i <= b->dump->processes.nr; i++) {
		struct tree_node *root = builder__child(b, NULL, (const char *)&i, sizeof(i));

		if (!root || array__push(&b->tree->roots, root))
			return -ENOMEM;
		root->name = "";
		root->is_dumped = root->is_strong = true;
	}
	return 0;
}

static int builder__name_guid(struct builder *b, const struct process_dump *process,
			      const char *guid, struct tree_node *node)
{
	uintptr_t key[] = { ANY_PROCESS, (uintptr_t)guid };
	struct tree_node **slot = intern__get(&b->guids, key, sizeof(key));

	if (slot && *slot && *slot != node) {
		key[0] = (uintptr_t)process;
		slot = intern__get(&b->guids, key, sizeof(key));
	}
	if (!slot)
		return -ENOMEM;
	*slot = *slot ?: node;
	return 0;
}

/* Guids should be unique in a dump. Where they are not, the process's own is meant. */
static struct tree_node *builder__find_guid(const struct builder *b,
					    const struct process_dump *process, const char *guid)
{
	const uintptr_t own[] = { (uintptr_t)process, (uintptr_t)guid };
	const uintptr_t any[] = { ANY_PROCESS, (uintptr_t)guid };
	s64 id = intern__find(&b->guids, own, sizeof(own));

	if (id < 0)
		id = intern__find(&b->guids, any, sizeof(any));
	return id < 0 ? NULL : *(struct tree_node **)intern__value(&b->guids, id);
}

static int builder__add_nodes(struct builder *b, const struct process_dump *process,
			      struct tree_node *root)
{
	struct tree_node *shared = b->tree->roots.items[b->tree->roots.nr - 1];

	array__for_each(dumped, &process->content.nodes) {
		const struct memory_attr *size = memory_content__bytes(&process->content, dumped,
								       "size");
		struct tree_node *node =
			builder__path(b, memory_node__is_shared(dumped->name) ? shared : root,
				      dumped->name);

		if (!node)
			return -ENOMEM;
		node->is_dumped = true;
		node->is_strong |= !dumped->weak;
		node->has_size |= size != NULL;
		node->size = max(node->size, size ? size->value : 0);
		if (dumped->guid && builder__name_guid(b, process, dumped->guid, node))
			return -ENOMEM;
	}
	return 0;
}

static void builder__add_edges(struct builder *b, const struct process_dump *process)
{
	size_t dangling = 0;

	array__for_each(edge, &process->content.edges) {
		struct tree_node *source = builder__find_guid(b, process, edge->source);
		struct tree_node *target = builder__find_guid(b, process, edge->target);

		if (!edge->owns)
			continue;
		if (!source || !target) {
			dangling++;
		} else if (source->owns && source->owns != target) {
			notes__add(b->notes,
				   "dump %.64s, pid %" PRId64
				   ": conflicting edges have the allocator "
				   "with guid %.64s own two others; the first stays",
				   b->dump->id, process->pid, edge->source);
		} else if (!source->owns || edge->importance > source->importance) {
			source->owns = target;
			source->importance = edge->importance;
		}
	}
	if (dangling)
		notes__add(b->notes,
			   "dump %.64s, pid %" PRId64
			   ": left out, edges of unknown allocators: %zu",
			   b->dump->id, process->pid, dangling);
}

/* Tracing takes its memory from the heap, which is not to be charged for it. */
static int builder__discount_tracing(struct builder *b, struct tree_node *root)
{
	struct tree_node *tracing = builder__find_child(b, root, "tracing");
	struct tree_node *heap = builder__find_child(b, root, "winheap") ?:
					 builder__find_child(b, root, "malloc");

	if (!tracing || tracing->owns || !heap || (tracing->is_dumped && !tracing->is_strong))
		return 0;
	tracing->owns = builder__path(b, heap, "allocated_objects/tracing_overhead");
	if (!tracing->owns)
		return -ENOMEM;
	tracing->owns->is_dumped = tracing->owns->is_strong = true;
	return 0;
}

static int builder__add_all(struct builder *b)
{
	struct process_dump *const *processes = b->dump->processes.items;
	int ret = builder__add_roots(b);

	for (size_t i = 0; !ret && i < b->dump->processes.nr; i++)
		ret = builder__add_nodes(b, processes[i], b->tree->roots.items[i]);
	for (size_t i = 0; !ret && i < b->dump->processes.nr; i++) {
		builder__add_edges(b, processes[i]);
		ret = builder__discount_tracing(b, b->tree->roots.items[i]);
	}
	return ret;
}

static void memory_tree__release(struct memory_tree *tree, struct tree_node *node)
{
	if (node && !--node->waits_for)
		tree->order.items[tree->order.nr++] = node;
}

/* Orders as many nodes as it can. Those in a cycle, and all that wait for them, are left. */
static bool memory_tree__try_order(struct memory_tree *tree)
{
	tree->order.nr = 0;
	memory_tree__for_each(node, tree)
		node->waits_for = 1;
	memory_tree__for_each(node, tree) {
		if (node->parent)
			node->parent->waits_for++;
		if (node->owns)
			node->owns->waits_for++;
	}
	memory_tree__for_each(node, tree)
		memory_tree__release(tree, node);
	for (size_t i = 0; i < tree->order.nr; i++) {
		memory_tree__release(tree, tree->order.items[i]->parent);
		memory_tree__release(tree, tree->order.items[i]->owns);
	}
	return tree->order.nr == intern__nr(&tree->nodes);
}

static int builder__order(struct builder *b)
{
	if (array__reserve(&b->tree->order, intern__nr(&b->tree->nodes)))
		return -ENOMEM;
	if (memory_tree__try_order(b->tree))
		return 0;
	notes__add(b->notes, "dump %.64s: left out, ownership edges that form a cycle",
		   b->dump->id);
	memory_tree__for_each(node, b->tree)
		if (node->waits_for)
			node->owns = NULL;
	memory_tree__try_order(b->tree);
	return 0;
}

static void tree_node__adopt(struct tree_node *node)
{
	node->sibling = node->parent->children;
	node->parent->children = node;
}

/* Weak nodes go, with their descendants and owners, and so do parents that were made for them. */
static void memory_tree__link_the_strong(struct memory_tree *tree)
{
	size_t nr = 0;

	for (size_t i = tree->order.nr; i--;) {
		struct tree_node *node = tree->order.items[i];

		node->is_removed = (node->is_dumped && !node->is_strong) ||
				   (node->parent && node->parent->is_removed) ||
				   (node->owns && node->owns->is_removed);
	}
	array__for_each(slot, &tree->order) {
		struct tree_node *node = *slot;

		if (node->is_removed || (!node->is_dumped && !node->children))
			continue;
		tree->order.items[nr++] = node;
		if (node->parent)
			tree_node__adopt(node);
		if (node->owns) {
			node->co_owner = node->owns->owners;
			node->owns->owners = node;
		}
	}
	tree->order.nr = nr;
}

static int compare_smallest_first(const void *a, const void *b)
{
	const struct tree_node *const *x = a, *const *y = b;

	return compare_values((*x)->size, (*y)->size) ?: strcmp((*y)->name, (*x)->name);
}

static void memory_tree__sort_children(struct memory_tree *tree)
{
	array__sort(&tree->order, compare_smallest_first);
	array__for_each(node, &tree->order)
		(*node)->children = NULL;
	array__for_each(node, &tree->order)
		if ((*node)->parent)
			tree_node__adopt(*node);
}

int memory_tree__init(struct memory_tree *tree, const struct global_dump *dump, struct notes *notes)
{
	struct builder b = { .tree = tree, .dump = dump, .notes = notes };
	int ret;

	*tree = (struct memory_tree){ .nodes = INTERN_INIT(struct tree_node) };
	b.guids = INTERN_INIT(struct tree_node *);
	ret = builder__add_all(&b) ?: builder__order(&b);
	intern__exit(&b.guids);
	array__exit(&b.key);
	if (ret)
		return ret;

	memory_tree__link_the_strong(tree);
	ret = memory_tree__measure(tree);
	memory_tree__sort_children(tree);
	return ret;
}

void memory_tree__exit(struct memory_tree *tree)
{
	array__exit(&tree->roots);
	array__exit(&tree->order);
	intern__exit(&tree->nodes);
}
