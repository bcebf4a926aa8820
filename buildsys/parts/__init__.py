"""One file per part of the build; configure.py finds them by name.

A part defines configure(project). It may also define PACKAGES, a list of Package for
--install-deps; FEATURES, which maps a name to what it adds and gives --with-NAME and
--without-NAME; and add_arguments(parser).
"""
