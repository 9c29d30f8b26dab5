// SPDX-License-Identifier: GPL-2.0
/* The tree of processes. Nothing here recurses, as a chain of them may be thousands long. */
#include <errno.h>
#include <linux/kernel.h>
#include <string.h>

#include "util/sched/summary-order.h"

/* Marks the key of a process that is known by its pid alone. */
#define KEY_OF_PID (1ULL << 62)
#define NONE (-1)

struct member {
	const struct thread_row *leader; /* its first thread, or else any */
	s64 node;
	bool climbed;
};

struct node {
	struct thread_row *row;
	s64 parent, first_child, next_sibling;
};

struct tree {
	struct thread_summary *summary;
	ARRAY(struct member) members;
	struct idmap member_of_key;
	ARRAY(struct node) nodes;
	struct idmap node_of_key;
	ARRAY(s64) path;
};

static u64 key_of_process(const struct thread_row *row)
{
	if (row->id.tid < 0)
		return row->key;
	return row->process.key ?: KEY_OF_PID | (u32)row->id.pid;
}

static int tree__add_member(struct tree *tree, const struct thread_row *row)
{
	s64 index = idmap__get_index(&tree->member_of_key, key_of_process(row));

	if (index < 0)
		return idmap__set_index(&tree->member_of_key, key_of_process(row), tree->members.nr) ?:
			       array__push(&tree->members,
					   (struct member){ .leader = row, .node = NONE });
	if (row->id.tid == row->id.pid)
		tree->members.items[index].leader = row;
	return 0;
}

/* The child of @parent for processes with the name of @id, or -ENOMEM. */
static s64 tree__node(struct tree *tree, s64 parent, const struct thread_id *id)
{
	u64 key = hash__u64(thread_id__key_of_name(id) + hash__u64(parent)) & ~THREAD_KEY_OF_NAME;
	s64 index = idmap__get_index(&tree->node_of_key, key);
	struct node node = { .parent = parent, .first_child = NONE, .next_sibling = NONE };

	if (index >= 0)
		return index;
	node.row = thread_summary__row(tree->summary, key, id);
	if (!node.row || idmap__set_index(&tree->node_of_key, key, tree->nodes.nr) ||
	    array__push(&tree->nodes, node))
		return -ENOMEM;
	node.row->branch.depth = parent < 0 ? 0 : tree->nodes.items[parent].row->branch.depth + 1;
	return tree->nodes.nr - 1;
}

/* Gives a member its node, and first those of its ancestors. A circle is cut where it closes. */
static int tree__place(struct tree *tree, s64 index)
{
	struct member *members = tree->members.items;
	s64 node;

	while (index >= 0 && !members[index].climbed) {
		members[index].climbed = true;
		if (array__push(&tree->path, index))
			return -ENOMEM;
		index = idmap__get_index(&tree->member_of_key,
					 members[index].leader->process.parent_key);
	}
	node = index < 0 ? NONE : members[index].node;
	while (tree->path.nr) {
		struct member *member = &members[tree->path.items[--tree->path.nr]];
		const struct thread_row *leader = member->leader;

		node = member->node = tree__node(tree, node, &leader->id);
		if (node < 0)
			return -ENOMEM;
		tree->nodes.items[node].row->branch.nr_processes += leader->id.tid < 0 ?
									    leader->nr_threads :
									    1;
	}
	return 0;
}

static int tree__add_thread(struct tree *tree, const struct thread_row *thread)
{
	s64 index = idmap__get_index(&tree->member_of_key, key_of_process(thread));
	const struct thread_row *row;

	if ((size_t)index >= tree->members.nr || tree__place(tree, index))
		return -ENOMEM;
	row = tree->nodes.items[tree->members.items[index].node].row;
	return thread_summary__add_to_group(tree->summary, row->key, &row->id, thread);
}

/* A node is made after its parent. */
static int tree__include_children(struct tree *tree)
{
	array__for_each(node, &tree->nodes) {
		struct thread_row *row = node->row;

		memcpy(row->branch.own_ns, row->ns, sizeof(row->ns));
		memcpy(row->branch.own_interrupt_ns, row->interrupts.ns,
		       sizeof(row->interrupts.ns));
	}
	for (size_t i = tree->nodes.nr; i--;) {
		const struct node *node = &tree->nodes.items[i];
		struct thread_row *parent;

		if (node->parent < 0)
			continue;
		parent = tree->nodes.items[node->parent].row;
		for (int time = 0; time < NR_THREAD_TIMES; time++)
			parent->ns[time] += node->row->ns[time];
		for (int detail = 0; detail < NR_WAIT_DETAILS; detail++)
			parent->detail_ns[detail] += node->row->detail_ns[detail];
		if (interrupt_times__add_all(&parent->interrupts, &node->row->interrupts))
			return -ENOMEM;
	}
	return 0;
}

/* Puts each of the sorted rows before its children. */
static void tree__flatten(struct tree *tree)
{
	struct thread_row **rows = tree->summary->rows.items;
	struct node *nodes = tree->nodes.items;
	s64 at = NONE;

	for (size_t i = tree->nodes.nr; i--;) {
		s64 index = idmap__get_index(&tree->node_of_key, rows[i]->key);
		s64 *first = nodes[index].parent < 0 ? &at :
						       &nodes[nodes[index].parent].first_child;

		nodes[index].next_sibling = *first;
		*first = index;
	}
	while (at >= 0) {
		*rows++ = nodes[at].row;
		if (nodes[at].first_child >= 0) {
			at = nodes[at].first_child;
			continue;
		}
		while (nodes[at].next_sibling < 0 && nodes[at].parent >= 0)
			at = nodes[at].parent;
		at = nodes[at].next_sibling;
	}
}

static int tree__build(struct tree *tree, const struct thread_summary *threads,
		       const struct row_order *order)
{
	array__for_each(row, &threads->rows)
		if (tree__add_member(tree, *row))
			return -ENOMEM;
	array__for_each(row, &threads->rows)
		if (tree__add_thread(tree, *row))
			return -ENOMEM;
	if (tree__include_children(tree))
		return -ENOMEM;
	thread_summary__sort(tree->summary);
	thread_summary__sort_by(tree->summary, order);
	tree__flatten(tree);
	tree->summary->is_tree = true;
	return 0;
}

struct thread_summary *thread_summary__tree(const struct thread_summary *threads,
					    const struct row_order *order)
{
	struct tree tree = { .summary = thread_summary__new_like(threads) };

	if (tree.summary && tree__build(&tree, threads, order)) {
		thread_summary__delete(tree.summary);
		tree.summary = NULL;
	}
	array__exit(&tree.members);
	array__exit(&tree.nodes);
	array__exit(&tree.path);
	idmap__exit(&tree.member_of_key);
	idmap__exit(&tree.node_of_key);
	return tree.summary;
}
