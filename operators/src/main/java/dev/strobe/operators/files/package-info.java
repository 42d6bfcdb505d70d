/** What Beam's {@code WriteFiles} needs from its runner. Internal: not part of the public API. */
@NullMarked
package dev.strobe.operators.files;

import org.jspecify.annotations.NullMarked;
