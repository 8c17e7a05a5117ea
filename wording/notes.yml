# What was done to a table on its way in. Each {name} is a value that Python gives the note.
# Of two phrases, the first is for a count of one.

# The file
titles: "title lines skipped: {count}"
no_header: no header, so every row is data
two_header_rows: a header on two rows, with names from both
short_rows: "short rows, padded with blanks: {count:,}"
blank_rows: "blank rows skipped: {count:,}"
from_zip: "{name!r} read from the zip"
from_sheet: "sheet {name!r} read, of {count}"
no_date_column: "no column {name!r}, so its dates are taken as missing"
hidden_rows: "hidden rows, read like the others: {count:,}"
unsaved_formulas: "formulas with no saved value, blank until the workbook is opened and saved again: {count:,}"

# Why rows were left out
target_missing: target missing
target_unreadable: "target unreadable, like {example}"
total: a total, not an item
zero_price: a price of 0, which stands for one that is not known
odd_price: a placeholder or a slip for a price

# An example of a cell: its text, or its place if the text could be somebody's name
cell_text: "{quoted}"
cell_place: "the cell in data row {row}"

# Why a column has its role
as_asked: as asked
empty: empty
constant: constant
identifier: an identifier
row_number: a row number
names_groups: names the groups
code: a code, not a quantity
not_dates: not readable as dates
no_numbers: no cell could be read as a number
free_text: "free text: values seldom repeat"
no_common_word: free text with no common word in the training rows
constant_in_training: constant in the training rows
redundant: "redundant: explained by {names}"

# Numbers and dates
unit: "in {unit}"
decimal_comma: decimal comma
switch: true is 1 and false is 0
magnitudes: "{count:,} with magnitudes such as k multiplied out"
ranges: ["1 range taken at its midpoint", "{count:,} ranges taken at their midpoints"]
lower_limits: "{count:,} like 10+ taken at their lower limit"
first_numbers: "{count:,} with more after a number, taken as that first number"
month_names: "month names in {language}"
garbled: "{count:,} garbled signs, such as â‚¬ for €, mended"
in_years: counted in years
date_order: "{order}"

# Gaps
missing: "{count:,} missing"
unreadable: "{count:,} like {example} taken as missing"
placeholders:
  - "1 placeholder, {example}, taken as missing"
  - "{count:,} placeholders like {example} taken as missing"
filled: filled with the training median
filled_with_effects: "filled with the training median with an effect of its own for {names}"
in_test_file: "in the test file: {notes}"

# Levels and words
levels: "{count:,} levels"
merged: ["1 spelling merged", "{count:,} spellings merged"]
words: ["1 common word", "{count:,} common words"]
redundant_levels: "redundant: {names}"
rare_levels: ["1 rare level", "{count:,} rare levels"]
new_levels: ["1 test row with a new level", "{count:,} test rows with a new level"]
pooled: "{what} counted as {pool} in the linear runs"

# Lists
both: "{first} and {second}"
some_names: "{names} and {count:,} more"
