"""What all HTML pages share: one stylesheet, one base template and one way to render them."""
