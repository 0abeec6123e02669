# The layer builds the checkout that holds it. What counts is its content, not its place.
TEASEL_CHECKOUT := "${@os.path.realpath(os.path.dirname(d.getVar('FILE')) + '/../../../..')}"
TEASEL_CHECKOUT[vardepvalue] = "checkout"
