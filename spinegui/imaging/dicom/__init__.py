"""DICOM files: their pixels, and what their headers say of the picture and the patient."""
