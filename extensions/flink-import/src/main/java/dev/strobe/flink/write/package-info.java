/** Writes imported state as a commit. Internal: not part of the public API. */
@NullMarked
package dev.strobe.flink.write;

import org.jspecify.annotations.NullMarked;
