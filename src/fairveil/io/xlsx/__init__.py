"""Excel workbooks (.xlsx), rebuilt from their cells' values.

Dates, number formats and addresses are left to openpyxl, but its streaming modes are not used.
They skip rows that lie outside a sheet's stated size or out of order, lose empty strings and
escapes, round numbers, and write temporary files and the time of day.
"""
