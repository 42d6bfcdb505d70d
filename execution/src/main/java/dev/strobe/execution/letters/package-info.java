/** A job's dead letters, as a commit holds them. Internal: not part of the public API. */
@NullMarked
package dev.strobe.execution.letters;

import org.jspecify.annotations.NullMarked;
