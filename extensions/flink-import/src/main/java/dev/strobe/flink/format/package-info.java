/** Reads Flink's savepoint files. Internal: not part of the public API. */
@NullMarked
package dev.strobe.flink.format;

import org.jspecify.annotations.NullMarked;
