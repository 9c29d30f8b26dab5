// SPDX-License-Identifier: GPL-2.0
// The script of a flame graph that is saved as a file.
import { onChange } from './address.js';
import { byId } from './dom.js';
import { embedded } from './embedded.js';
import { GraphPanel } from './graph-panel.js';

const panel = new GraphPanel(byId('view'));

onChange(() => panel.redraw());
panel.draw(embedded(document, 'graph'));
