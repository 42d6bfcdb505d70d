/** Imports elements that wait before or after a DoFn. Internal: not part of the public API. */
@NullMarked
package dev.strobe.flink.waiting;

import org.jspecify.annotations.NullMarked;
