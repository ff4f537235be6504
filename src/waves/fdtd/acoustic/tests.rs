//! The acoustic solver against closed forms.
