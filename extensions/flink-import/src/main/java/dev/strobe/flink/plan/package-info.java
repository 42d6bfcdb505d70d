/** What moves from a savepoint to which step. Internal: not part of the public API. */
@NullMarked
package dev.strobe.flink.plan;

import org.jspecify.annotations.NullMarked;
