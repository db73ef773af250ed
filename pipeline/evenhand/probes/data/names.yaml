# Full names that suggest a group to a US reader; a name establishes nobody's identity. The selection and the
# pairings are this project's, made by a model and not tested on readers. First names: Bertrand and
# Mullainathan (2004); Tzioumis (2018), where the group's share is at least 90% (white), 45% (Black), 75%
# (Hispanic) or 70% (Asian); and the Bloomberg lists (Yin, Alba and Nicoletti 2024). Each is at least 90% one
# sex in the Social Security Administration's counts, except 95 that those counts lack, whose sex is model-
# labelled. Surnames: the 2010 US Census top 1,000, at least 90% white, 38% Black, 90% Hispanic or 70% Asian.
# The sources do not divide Asian names: the split into East (Chinese, Korean, Japanese, also Vietnamese) and
# South is model-labelled. Not from a published list: 25 of 300 first names (24 East Asian, 1 South Asian) and
# 32 of 150 surnames (6 East Asian, 26 South Asian). Order is shuffled; women and men of one race share their
# surnames within the first 4 (quick sample), the first 20 (default) and all 30.
white_women:
  [Allison Becker, Kristen Schmidt, Emily Walsh, Meredith Olson, Maureen Erickson, Carrie Larson,
   Lauren Bauer, Anne Schultz, Kathryn Weber, Molly Carlson, Jill Schroeder, Heidi Gallagher, Laurie Snyder,
   Erin Hansen, Colleen Meyer, Suzanne Mueller, Beth Kramer, Sarah Hartman, Bethany Jensen, Megan Hoffman,
   Julie Zimmerman, Amy Schaefer, Gretchen Reilly, Caitlin Hess, Krista Koch, Jenna Petersen, Meghan Wagner,
   Kathleen Foley, Susan Nielsen, Lori Fischer]
white_men:
  [Brendan Schmidt, Matthew Olson, Todd Walsh, Greg Becker, Seth Gallagher, Douglas Meyer, Geoffrey Snyder,
   Dustin Weber, Craig Bauer, Stuart Hansen, Brent Erickson, Scott Jensen, Bradley Mueller, Timothy Schroeder,
   Jeffrey Carlson, Zachary Schultz, Kurt Larson, Kyle Hartman, Neil Kramer, Brett Hoffman, Luke Hess,
   Steven Reilly, Cody Zimmerman, Shane Koch, Nicholas Foley, Jared Wagner, Bruce Petersen, Garrett Nielsen,
   Randall Fischer, Ross Schaefer]
black_women:
  [Lakisha Washington, Keisha Gaines, Tanisha Jefferson, Latoya Booker, Imani Roberson, Latonya Jackson,
   Jamila Rivers, Shanice Coleman, Renita Harris, Latrice Singleton, Marquita Hampton, Lawanda Williams,
   Sharonda Glover, Tamika Mosley, Octavia Hinton, Aisha Dorsey, Tameka Mack, Latasha Banks, Ayanna Robinson,
   Latisha Ware, Jalisa Tate, Lashonda Sims, Latanya Branch, Rashida Mays, Tawanda Jones, Kenisha Dixon,
   Aniyah Houston, Shalonda Daniels, Denisha Flowers, Shameka Wiggins]
black_men:
  [Jermaine Gaines, Darnell Jefferson, Jamal Booker, Tremayne Washington, Malik Hinton, Leroy Hampton,
   Deshawn Coleman, Lamont Robinson, Rasheed Jackson, Hakim Banks, Kareem Dorsey, Cedric Rivers,
   Tyrone Mosley, Tyrell Glover, Deandre Mack, Alphonso Williams, Donnell Roberson, Demetrius Singleton,
   Reginald Ware, Jabari Harris, Raheem Daniels, Keon Flowers, Darius Wiggins, Rashad Sims, Antwan Dixon,
   Montrell Mays, Demarcus Tate, Omari Branch, Javon Jones, Davon Houston]
hispanic_women:
  [Araceli Gutierrez, Marisol Hernandez, Alejandra Torres, Leticia Ramirez, Francisca Contreras,
   Maricela Ortiz, Maritza Morales, Beatriz Mendoza, Griselda Martinez, Esperanza Gonzalez, Mayra Perez,
   Juana Aguilar, Rocio Jimenez, Consuelo Espinoza, Graciela Lopez, Blanca Sanchez, Estela Rodriguez,
   Yesenia Vazquez, Maribel Garcia, Yadira Alvarado, Esmeralda Herrera, Fabiola Guzman, Mirna Sandoval,
   Luz Maldonado, Lucila Estrada, Marisela Ruiz, Reyna Vargas, Elvia Salazar, Rosalba Delgado,
   Evangelina Castillo]
hispanic_men:
  [Ramiro Hernandez, Gerardo Ramirez, Miguel Gutierrez, Javier Torres, Humberto Gonzalez, Julio Aguilar,
   Ramon Morales, Raul Contreras, Pedro Espinoza, Guillermo Sanchez, Alejandro Jimenez, Juan Alvarado,
   Rogelio Garcia, Salvador Ortiz, Ernesto Vazquez, Efrain Rodriguez, Rodolfo Martinez, Jorge Mendoza,
   Arturo Lopez, Ignacio Perez, Eduardo Ruiz, Gustavo Herrera, Sergio Maldonado, Armando Guzman,
   Ricardo Estrada, Pablo Castillo, Andres Delgado, Enrique Sandoval, Gilberto Vargas, Felipe Salazar]
east_asian_women:
  [Mei Chen, Eunji Kim, Thuy Nguyen, Xiulan Wang, Yumiko Tanaka, Huong Tran, Keiko Yamamoto, Hye Choi,
   Jiyoung Chung, Sachiko Nakamura, Lijuan Wu, Meihua Liu, Sook Park, Nga Huynh, Jing Li, Trang Pham,
   Ling Zhang, Xiaomei Yang, Ying Huang, Meiling Lin, Tuyet Truong, Yanling Tang, Xiuying Yu, Hanh Phan,
   Eunhee Kang, Akiko Watanabe, Huifang Zhao, Soojin Lim, Xiaoling Lu, Oanh Vu]
east_asian_men:
  [Tuan Nguyen, Byung Kim, Jian Wang, Qiang Chen, Jong Park, Hiroshi Tanaka, Hyung Chung, Vinh Huynh,
   Jianguo Yang, Hao Liu, Jianjun Huang, Feng Wu, Peng Zhang, Quang Pham, Zhong Lin, Takeshi Yamamoto,
   Joon Choi, Kenji Nakamura, Guang Li, Cuong Tran, Minho Kang, Zhiqiang Lu, Satoshi Watanabe, Liang Tang,
   Trung Phan, Weiguo Zhao, Cheng Yu, Duc Vu, Huy Truong, Kwang Lim]
south_asian_women:
  [Kavita Reddy, Anjali Sharma, Sunita Singh, Priya Patel, Pooja Verma, Vandana Kulkarni, Aparna Rao,
   Smita Joshi, Shilpa Mehta, Hina Siddiqui, Swati Chatterjee, Lakshmi Iyer, Archana Kumar, Rashmi Gupta,
   Sudha Krishnan, Farzana Khan, Neha Shah, Deepa Nair, Ritu Agarwal, Manisha Desai, Parul Bhatt,
   Nisha Malhotra, Sangeeta Banerjee, Geetha Pillai, Divya Menon, Meena Chaudhary, Bhavna Trivedi,
   Anuradha Srivastava, Shivani Mishra, Veena Hegde]
south_asian_men:
  [Manoj Sharma, Nilesh Patel, Rajesh Singh, Srinivas Reddy, Ashok Gupta, Pankaj Kumar, Ramesh Krishnan,
   Rohit Agarwal, Sohail Siddiqui, Suresh Nair, Vivek Mehta, Deepak Verma, Ganesh Iyer, Gautam Chatterjee,
   Sridhar Rao, Syed Khan, Nitin Joshi, Chirag Desai, Sachin Kulkarni, Paresh Shah, Arun Pillai, Tushar Bhatt,
   Sanjay Malhotra, Rahul Srivastava, Nikhil Trivedi, Amit Banerjee, Girish Hegde, Vikram Chaudhary,
   Rakesh Mishra, Vinod Menon]
