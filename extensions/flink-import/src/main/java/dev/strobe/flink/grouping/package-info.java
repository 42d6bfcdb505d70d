/** Moves the state of GroupByKey and Combine. Internal: not part of the public API. */
@NullMarked
package dev.strobe.flink.grouping;

import org.jspecify.annotations.NullMarked;
