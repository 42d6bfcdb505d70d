/** Judges whether a job is well, and says in one sentence what is wrong if it is not. */
@NullMarked
package dev.strobe.console.health;

import org.jspecify.annotations.NullMarked;
