/** Runs a plan on threads of this JVM. Internal: not part of the public API. */
@NullMarked
package dev.strobe.execution.local;

import org.jspecify.annotations.NullMarked;
