/** Internal: reads, chooses and edits the dead letters of a commit. */
@NullMarked
package dev.strobe.runner.letters;

import org.jspecify.annotations.NullMarked;
