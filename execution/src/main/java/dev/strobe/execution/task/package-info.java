/** One partition of one stage, advanced step by step. Internal: not part of the public API. */
@NullMarked
package dev.strobe.execution.task;

import org.jspecify.annotations.NullMarked;
